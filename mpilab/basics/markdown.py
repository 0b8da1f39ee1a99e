"""Keeps the links of a set of Markdown pages true, when other pages are left behind."""

import posixpath
import re
from collections.abc import Mapping

_LINK_OR_CODE = re.compile(r"`[^`\n]+`|(!?)\[([^\]]*)\]\(([^)#:]+)(?:#[^)]*)?\)")
_FOR_TESTS = re.compile(r"(?m)^<!-- For the test: .* -->\n\n?")


def standing_alone(files: Mapping[str, bytes]) -> dict[str, bytes]:
    """A link to a file that is not among them becomes plain text, and such a picture goes."""

    def mended(name: str) -> bytes:
        def link(found: re.Match[str]) -> str:
            if not found[3]:
                return found[0]
            target = posixpath.normpath(posixpath.join(posixpath.dirname(name), found[3]))
            return found[0] if target in files else "" if found[1] else found[2]

        return _LINK_OR_CODE.sub(link, _FOR_TESTS.sub("", files[name].decode())).encode()

    return {name: mended(name) if name.endswith(".md") else data for name, data in files.items()}
