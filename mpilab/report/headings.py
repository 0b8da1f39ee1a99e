"""Finds the questions in a student's text, whatever has been done to their headings."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from mpilab.report.questions import Question

# What may stand before a question's words, as in "## **Q2:** ".
_MARKS = r"[^\w\n]{0,16}"
_NUMBER = r"(?:question|answer|q)? *(?P<number>\d+)\b"
_CHANGED = re.compile(
    rf"(?im)^ {{0,3}}(?P<level>#*)[ *]*(?:(?P<label>{_NUMBER})(?P<stop>[ *]*(?:[:.)–—-]|$))?)?"
    r"[ *]*(?P<words>.*)"
)
_FENCED = re.compile(r"(?ms)^ {0,3}(```|~~~).*?^ {0,3}\1")


class Heading(NamedTuple):
    start: int
    end: int  # the answer begins here, perhaps on the same line
    question: Question
    reworded: str | None = None  # the student's own words for it, if it was not found by ours


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def _by_wording(text: str, questions: Sequence[Question]) -> Iterator[Heading]:
    """Under any label, and even where an editor has wrapped the line or curled a quote."""
    labels = "|".join([_NUMBER, *(re.escape(each.label) for each in questions)])
    for question in questions:
        asked, _, more = question.text.partition("?")
        wording = r"\W{1,8}".join(_words(asked))
        if _words(more):
            wording += rf"(?:\W{{1,8}}{'[^a-z0-9]{1,8}'.join(_words(more))})?"
        pattern = rf"(?im)^{_MARKS}(?:(?:{labels}){_MARKS})?{wording}\b[?.:]*(?:[*#]+(?!\S))?"
        underline = r"(?:[ #]*\n[=-]{3,}$| +#+$)?"
        for found in re.finditer(pattern + underline, text):
            yield Heading(*found.span(), question)


def _likeness(words: str, question: Question) -> float:
    return SequenceMatcher(None, _words(words[:300]), _words(question.text)).ratio()


def _meant(line: re.Match[str], questions: Sequence[Question]) -> Question | None:
    """A heading's words count for more than its number. "### 2. Latency" is the student's own."""
    is_chief = line["level"] in ("#", "##")
    is_labelled = bool(line["label"]) and line["label"][0].isalpha()
    if not (is_chief or (is_labelled and (line["level"] or line["stop"] is not None))):
        return None
    nearest = max(questions, key=lambda each: _likeness(line["words"], each))
    if _likeness(line["words"], nearest) > 0.6:
        return nearest
    for question in questions:
        last = _words(question.label)[-1:]
        if last == [line["number"]] and (is_labelled or line["stop"] is not None):
            return question
        if not "".join(last).isdigit() and set(last) & set(_words(line["words"])[:4]):
            return question
    return None


def _by_likeness(text: str, questions: Sequence[Question]) -> Iterator[Heading]:
    outside_code = _FENCED.sub(lambda code: re.sub(r".", " ", code[0]), text)
    for line in _CHANGED.finditer(outside_code):
        if question := _meant(line, questions):
            words = line["words"]
            if "?" in words:
                more = question.text.partition("?")[2]
                words = words.removesuffix(words.partition("?")[2].removeprefix(more))
            elif line["label"] and _likeness(words, question) <= 0.6:
                words = ""  # they are the answer
            yield Heading(line.start(), line.start("words") + len(words), question, words)


def find_headings(text: str, questions: Sequence[Question]) -> list[Heading]:
    """In the text's order. Only a question whose wording is gone is looked for in other words."""
    found = list(_by_wording(text, questions))
    lost = set(questions) - {each.question for each in found}
    for guess in _by_likeness(text, questions) if lost else ():
        is_taken = any(each.start <= guess.start < each.end for each in found)
        if guess.question in lost and not is_taken:
            lost.remove(guess.question)
            found.append(guess)
    return sorted(found, key=lambda heading: heading.start)
