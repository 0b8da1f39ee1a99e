"""Turns a student's Markdown into HTML, in which their C and their formulas stay as typed."""

import base64
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup
from PIL import Image

_MOST_IMAGE_BYTES = 20 << 20
# These would swallow <mpi.h>, &copy; and f[i](x), or hide an address from a reader of paper.
_NOT_MARKUP = ["autolink", "entity", "link", "reference"]
_MARKDOWN = MarkdownIt("commonmark", {"html": False, "breaks": True})
_MARKDOWN.enable("table").disable(_NOT_MARKUP)


def _as_text(token: Token, text: str) -> None:
    token.type, token.content, token.children = "text", text, None


def _keep_operators(line: Sequence[Token]) -> None:
    """Only stars round whole words are emphasis: not those of 2*3*4, nor the _ of __FILE__."""
    opened = []
    for place, token in enumerate(line):
        if token.type in ("em_open", "strong_open"):
            opened.append(place)
        elif token.type in ("em_close", "strong_close"):
            start = opened.pop()
            before = line[start - 1].content[-1:] if start else ""
            after = line[place + 1].content[:1] if line[place + 1 :] else ""
            if "_" in token.markup or re.match(r"[\w)\]]", before) or re.match(r"[\w(]", after):
                _as_text(line[start], token.markup)
                _as_text(token, token.markup)


def _shown(tokens: Sequence[Token]) -> Iterator[str]:
    for token in tokens:
        if token.type == "inline":
            yield from _shown(token.children or [])
        else:  # `info` is an item's number, or the language of some code
            yield from (token.content, token.info * token.info.strip().isalnum())
            yield from (unquote(str(value)) for value in token.attrs.values())
            yield token.info * (token.info.strip() == "c++")


def _letters(text: str) -> int:
    return sum(map(str.isalnum, text))


def _data_url(folder: Path, name: str) -> str:
    path = (folder / name.replace("\\", "/")).resolve()
    if not (path.is_relative_to(folder.resolve()) and path.is_file()):
        raise ValueError(f"there is no such file inside {folder}")
    if path.stat().st_size > _MOST_IMAGE_BYTES:
        raise ValueError(f"it has more than {_MOST_IMAGE_BYTES >> 20} MiB")
    content = path.read_bytes()
    try:
        with Image.open(io.BytesIO(content), formats=["PNG", "JPEG"]) as image:
            image.load()
            kind = "png" if image.format == "PNG" else "jpeg"
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        raise ValueError("it is not a whole PNG or JPEG image") from error
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


@dataclass
class Prose:
    folder: Path  # which holds the student's images
    doubts: list[str] = field(default_factory=list)

    def _embed(self, image: Token) -> None:
        name = unquote(str(image.attrs["src"]))
        try:
            picture = Markup('<img class="own" alt="" src="{}">').format(
                _data_url(self.folder, name)
            )
        except (OSError, RuntimeError, ValueError) as error:
            self.doubts.append(f"the image {name[:80]!r} is left out: {error}")
            _as_text(image, f"![{image.content}]({name})")
        else:
            caption = f"{image.content} {image.attrs.get('title', '')}"
            image.type = "html_inline"
            image.content = str(picture + Markup('<span class="note">{}</span>').format(caption))

    def html(self, text: str) -> Markup:
        tokens = _MARKDOWN.parse(text)
        # Markdown drops some text, such as a table's cells beyond its header's.
        if _letters("".join(_shown(tokens))) < _letters(text):
            self.doubts.append(
                f"the text that starts {text[:30]!r} is shown as typed, since Markdown would drop "
                "part of it; check its tables and its ``` lines"
            )
            return Markup("<pre>{}</pre>").format(text)
        for token in tokens:
            if token.type.startswith("heading_"):
                token.tag = "h4"  # below the question's
            elif token.type == "list_item_open" and token.info:
                token.attrs["value"] = token.info  # 2. 4. 8. are not to become 2. 3. 4.
            _keep_operators(token.children or [])
            for child in token.children or []:
                if child.type == "image":
                    self._embed(child)
                elif child.type == "text" and re.search(r"!\[.{0,200}\]\(.* ", child.content[:999]):
                    self.doubts.append("an image's name has a space; write ![](<my plot.png>)")
        return Markup(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}))
