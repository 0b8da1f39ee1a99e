"""What the grader says of a wrong answer. Each mistake is made here in Python, on a real case."""

import re
from collections import Counter
from types import SimpleNamespace

import pytest
from scripts import Script, case_of, part_and_cases

from mpilab.grading.model import Output


def histogram_attempt(name, counted):
    """`counted` gives the pixels that the program counts, from the true ones."""
    run = Script(name)
    pixels = list(map(int, re.sub(rb"#.*", b"", run.case.files["image.pgm"]).split()[4:]))
    counts = Counter(counted(pixels))
    run.written = "".join(f"{counts[grey]}\n" for grey in range(256)).encode()
    return run.attempt()


def lab_of(part):
    return part_and_cases("default", part)[0].lab


@pytest.mark.parametrize(
    ("counted", "kind"),
    [
        (lambda pixels: pixels, None),
        (lambda pixels: pixels[1:], "wrong counts"),
        (lambda pixels: [255 - grey for grey in pixels], "wrong counts"),
        (lambda pixels: pixels + [9] * 99_999, "garbage counts"),
    ],
)
def test_a_histogram_is_judged_without_a_guess_at_the_cause(counted, kind):
    fault = histogram_attempt("a/pair", counted).fault
    assert (fault and (fault.kind, fault.advice)) == (kind and (kind, ""))


@pytest.mark.parametrize(
    ("case", "counted", "kind"),
    [
        ("a/pair", lambda pixels: [*pixels, 0], "padding counted"),
        ("a/path", lambda pixels: pixels[: len(pixels) // 5 * 5], "remainder dropped"),
        ("a/path", lambda pixels: pixels[:-1000], "remainder mishandled"),
    ],
)
def test_a_histogram_that_is_right_when_the_image_divides(case, counted, kind):
    assert lab_of("a").remainder.explain(histogram_attempt(case, counted)).kind == kind


def words_of(text):
    return re.findall("[A-z]+", text)


def count_attempt(name, count):
    """A program that scatters, adds as its part asks, and prints what `count` gives."""
    run = Script(name).scatter()
    if name.startswith("b1"):
        run.collective("MPI_Reduce")
    else:
        for rank in run.ranks:
            run.send((rank, (rank + 1) % run.case.ranks), value=rank + 1)
    text, word = run.case.files["text.txt"].decode(), run.case.args[1]
    run.printed += f"Word Frequency: {word} -> {count(text, word, run.case.ranks)}\n"
    return run.attempt()


def right(text, word, _):
    return words_of(text).count(word)


@pytest.mark.parametrize(
    ("count", "kind", "seen"),
    [
        (lambda text, *_: len(words_of(text)) // 3 * 3, "remainder dropped", "mod 3 = 1"),
        (lambda text, *_: len(words_of(text)) + 1, "words counted twice", "left over"),
        (lambda *_: 5, "remainder mishandled", "3 equal parts"),
    ],
)
def test_a_count_that_is_right_when_the_text_divides(count, kind, seen):
    fault = lab_of("b1").remainder.explain(count_attempt("b1/edges", count))
    assert fault.kind == kind and seen in fault.seen


def predicted(part, count):
    """The slips that the answers alone prove, for a program whose source gives nothing away."""
    attempts = [count_attempt(f"{part}/{name}", count) for name in ("odd", "edges", "even", "ends")]
    failing = next(each for each in attempts if each.fault)
    inquiry = SimpleNamespace(code="", failing=failing, attempts=attempts)
    inquiry.rerun, inquiry.cures = lambda _: failing, lambda _: False
    slips = (slip for suspect in lab_of(part).suspects for slip in suspect(inquiry))
    return next((slip.fault.seen for slip in slips if slip.explains), None)


def without_each_first(text, word, ranks):
    words = words_of(text)
    each = -(-len(words) // ranks)
    return sum(place % each > 0 and found == word for place, found in enumerate(words))


def first_share(text, word, ranks):
    words = words_of(text)
    return words[: len(words) // ranks].count(word)


@pytest.mark.parametrize(
    ("count", "seen"),
    [
        (lambda t, w, _: sum(each.startswith(w) for each in words_of(t)), "that begin with it"),
        (lambda t, w, _: words_of(t.lower()).count(w), "differ only in case"),
        (lambda t, w, _: t.split().count(w), "between spaces"),
        (lambda *args: right(*args) - 1, "1 too low"),
        (lambda *args: right(*args) + 32767 * args[2], "32767 too high for each rank"),
        (without_each_first, "first word of each rank's share"),
        (first_share, "rank 0's own count alone"),
    ],
)
def test_a_mistake_that_every_answer_fits(count, seen):
    assert seen in predicted("b2", count)


@pytest.mark.parametrize("part", ["b1", "b2"])
@pytest.mark.parametrize(
    "count",
    [
        lambda *_: 0,
        lambda *args: right(*args) * 3,
        lambda *args: first_share(*args) if args[2] == 2 else right(*args),
    ],
    ids=["always 0", "three times", "one case fits by chance"],
)
def test_no_cause_is_given_for_answers_that_do_not_show_one(part, count):
    assert predicted(part, count) is None


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        ("7427 9595 39356 42578 54062 67371 76990 92585", None),
        ("7427 9595 39356 42578 54062 67371 76990 76990", "values lost or changed"),
        ("7427 9595 39356 54062 42578 67371 76990 92585", "not sorted"),
    ],
)
def test_a_sort(values, kind):
    fault = case_of("sort/eight", "sort").judge(Output(f"Sorted array is:\n{values}\n", None))
    assert (fault and fault.kind) == kind
