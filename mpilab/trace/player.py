"""Puts a replay, its sources and the player's script into a page."""

import base64
import hashlib
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from markupsafe import Markup

from mpilab.basics import pages
from mpilab.trace.findings import Finding
from mpilab.trace.replay import Json, Replay

Reader = Callable[[str], bytes | None]  # of the file that the debug information names
SHEETS_FILE = "replay.html"
_SCRIPTS = Path(__file__).parents[1] / "templates" / "player"
_MODULES = "words run filter scene camera pen stage source lists slides player main"
_MOST_FILES = 40
_MOST_SOURCE_BYTES = 1 << 19
_SOURCES = re.compile(r'(<script type="application/json" id="replay-sources">).*?(</script>)')


class Player(NamedTuple):
    data: Json
    sources: list[str | None]
    script: Markup
    digest: str  # of the script, which is the only one that the page may run


@cache
def _script() -> tuple[Markup, str]:
    """A page that is one file cannot import, so the modules are joined in order."""
    texts = ((_SCRIPTS / f"{name}.js").read_text(encoding="utf-8") for name in _MODULES.split())
    script = re.sub(r"(?m)^import [^;]+;\n", "", "".join(texts))
    return Markup(script), base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()


def from_disk(file: str) -> bytes | None:
    with suppress(OSError):
        if (path := Path(file)).is_file() and path.stat().st_size <= _MOST_SOURCE_BYTES:
            return path.read_bytes()
    return None


def from_files(files: Mapping[str, bytes]) -> Reader:
    """A submission's debug information can name any path, so only its own files are shown."""

    def read(file: str) -> bytes | None:
        names = [name for name in files if f"/{file}".endswith(f"/{name}")]
        data = files[max(names, key=len)] if names else None
        return data if data and len(data) <= _MOST_SOURCE_BYTES else None

    return read


def player_for(replay: Replay, findings: Sequence[Finding], read: Reader | None) -> Player:
    data = replay.data(findings)
    data["files"] = [PurePosixPath(file).name for file in replay.files]
    contents = (read(file) for file in replay.files[:_MOST_FILES]) if read else ()
    sources = [each.decode("utf-8-sig", "replace") if each else None for each in contents]
    return Player(data, sources, *_script())


def replay_page(title: str, about: str, player: Player) -> str:
    """The player alone."""
    return pages.render("replay.html", title=title, about=about, player=player)


def without_sources(page: str) -> str:
    return _SOURCES.sub(r"\1[]\2", page)
