"""answers.md, in which a student writes their name and their answers. See docs/report.md."""

import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from mpilab.basics import files
from mpilab.basics.errors import InputError
from mpilab.report.headings import find_headings
from mpilab.report.questions import Question
from mpilab.trace.wording import listed

FILE_NAME = "answers.md"
VERSION = 1  # also of a file that has lost the line that says so
_MOST_BYTES = 256 << 10

_VERSION_LINE = re.compile(r"<!--\s*mpilab answers, version (\d{1,9})\s*-->")
_INSTRUCTIONS = (
    "<!-- Write your name, and each answer under its question. Save this file as UTF-8. -->",
    "<!-- Then run mpilab report with --redraw and the same --out, to finish Timing.pdf. -->",
)
_NO_ANSWER = re.compile(r"(?i)\W*(?:(?:todo|tbd)\W*)?")
_NAME = re.compile(
    r"(?im)^[\ufeff#*_ \t]*(?:your |student )?names?[*_ ]*[:：]\**(?P<name>[^\r\n]*)"
)


@dataclass
class Answers:
    questions: Sequence[Question]
    name: str = ""
    preface: str = ""  # what stands above the first question
    texts: dict[Question, str] = field(default_factory=dict)  # of those that have a heading
    reworded: dict[Question, str] = field(default_factory=dict)
    doubts: list[str] = field(default_factory=list)  # about how it was read

    def missing(self) -> list[str]:
        texts = {each.label: self.texts.get(each, "") for each in self.questions}
        unanswered = [label for label, text in texts.items() if _NO_ANSWER.fullmatch(text)]
        return ["your name"] * (not self.name) + [label.lower() for label in unanswered]


def _as_saved(path: Path) -> str:
    """With its byte-order mark and its line ends. There is no text in a file that is not there."""
    if not (path.exists() or path.is_symlink()):
        return ""
    if not path.is_file():
        raise InputError(f"{path}: this is not a file that can be read; move it away")
    if path.stat().st_size > _MOST_BYTES:
        raise InputError(f"{path}: it may hold at most {_MOST_BYTES >> 10} KiB")
    try:
        text = path.read_bytes().decode()
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{path}: line {line}: this is not UTF-8 text; save it as UTF-8"
        ) from error
    if "\0" in text or text.startswith("{\\rtf"):
        raise InputError(f"{path}: this is not plain UTF-8 text; save it as plain text, in UTF-8")
    if (version := _VERSION_LINE.search(text)) and int(version[1]) > VERSION:
        raise InputError(
            f"{path}: this mpilab reads version {VERSION}, not {version[1]}; if you changed that "
            "number by mistake, delete its line"
        )
    return text


def _without_our_lines(text: str) -> str:
    """Any other comment stays, since an answer may have been typed into it."""
    ours = [r"\s+".join(map(re.escape, line.split())) for line in _INSTRUCTIONS]
    pattern = "|".join([_VERSION_LINE.pattern, *ours])
    return re.sub(pattern, lambda found: "\n" * found[0].count("\n"), text)


def _trimmed(text: str) -> str:
    """A first line that is indented stays so, unless it is the rest of a heading's line."""
    return text.lstrip(" \t").lstrip("\n").rstrip()


def _name_and_preface(top: str) -> tuple[str, str]:
    if not (line := _NAME.search(top)):
        return "", top.strip()
    name, rest = line["name"].strip(" \t*"), top[line.end() :]
    if not name:  # it may be on the next line
        name, _, rest = rest.strip().partition("\n")
    return name.strip(), f"{top[: line.start()]}\n{rest}".strip()


def parse_answers(saved: str, questions: Sequence[Question]) -> Answers:
    text = re.sub(r"\r\n?", "\n", saved.removeprefix("\ufeff")).replace("\N{NO-BREAK SPACE}", " ")
    text = _without_our_lines(re.sub(r"(?m)(?<![ \t])[ \t]+$", "", text))
    headings = find_headings(text, questions)
    starts = [*(each.start for each in headings), len(text)]
    answers = Answers(questions, *_name_and_preface(text[: starts[0]]))
    for heading, end in zip(headings, starts[1:], strict=True):
        question, answer = heading.question, _trimmed(text[heading.end : end])
        answers.texts[question] = f"{answers.texts.get(question, '')}\n\n{answer}".strip("\n")
        if heading.reworded is not None:
            answers.reworded[question] = heading.reworded
            line = text.count("\n", 0, heading.start) + 1
            answers.doubts.append(
                f"line {line} is taken as the heading of {question.label.lower()}"
            )
    if answers.preface and questions:
        answers.doubts.append("the text that is under no question is on the first page")
    answers.doubts += [
        f"there is no heading for {each.label.lower()}, so any answer to it is shown with the text "
        f'above it; put back the line "## {each.heading}"'
        for each in questions
        if each not in answers.texts
    ]
    return answers


def check_answers(folder: Path, questions: Sequence[Question], name: str) -> None:
    """Raises now the error that `updated_answers` would raise after the measuring."""
    written = parse_answers(_as_saved(folder / FILE_NAME), questions).name
    if name and written and name != written:
        problem = f"it already has the name {written!r}; change it there, and leave out --name"
        raise InputError(f"{folder / FILE_NAME}: {problem}")


def _blank(questions: Sequence[Question]) -> str:
    top = "\n".join([f"<!-- mpilab answers, version {VERSION} -->", *_INSTRUCTIONS])
    return f"{top}\n\nName: \n\n" + "".join(f"## {each.heading}\n\n\n\n" for each in questions)


def _with_name(saved: str, name: str) -> str:
    if (line := _NAME.search(saved)) and not line["name"].strip():
        return f"{saved[: line.start('name')]} {name}{saved[line.end() :]}"
    mark, newline = "\ufeff" * saved.startswith("\ufeff"), "\r\n" if "\r\n" in saved else "\n"
    return f"{mark}Name: {name}{newline}{saved.removeprefix(mark)}"


def updated_answers(folder: Path, questions: Sequence[Question], name: str) -> Answers:
    """Starts the file if there is none. All that is ever added to one is a name that it lacks."""
    check_answers(folder, questions, name)
    saved = _as_saved(folder / FILE_NAME)
    text = saved if saved.strip() else _blank(questions)
    if name and not parse_answers(text, questions).name:
        text = _with_name(text, name)
    if text != saved:
        files.write_bytes(folder / FILE_NAME, [text.encode(errors="replace")])
    return parse_answers(text, questions)


def progress(answers: Answers, folder: Path) -> Iterator[str]:
    if not (missing := answers.missing()):
        yield f"Answers: {folder / FILE_NAME} is complete. Read Timing.pdf before you hand it in."
        return
    yield f"Answers: {folder / FILE_NAME} still lacks {listed(missing)}."
    yield f"Write there, and then run: mpilab report --out {shlex.quote(str(folder))} --redraw"
    for other in sorted(set(folder.glob("answers*.txt")) | set(folder.glob("answers*.docx"))):
        yield f"{other} is not read. If your answers are there, copy them into {FILE_NAME}."
