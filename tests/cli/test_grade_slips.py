"""Each slip, put into a correct program: it is named, and costs a quarter of its part at most."""

import pytest
from grading import Graded, edited, variant

from mpilab.basics import paths

A = "correct/c-style-globals/ImplementationA.cpp"
B = "correct/c-style-globals/ImplementationB.cpp"
SORT = "correct/sort-c-style/Sort.cpp"
CASES = {
    "a": (40, "pair triangle ring path"),
    "b1": (25, "odd edges even"),
    "b2": (25, "odd edges even"),
    "sort": (100, "eight ranks-3 ranks-4 repeats"),
}
REDUCE = "MPI_Reduce(&count, &total, 1, MPI_INT"
DROP = ("(nwords + nprocs - 1) / nprocs", "nwords / nprocs")
MINUS_ONE = ("(rank + nprocs - 1) % nprocs", "(rank - 1) % nprocs")
UNSET = ("int count = 0,", "int count,")
ANY_CASE = ("strcmp(mine[i], argv[2])", "strcasecmp(mine[i], argv[2])")
COUNT_AGAIN = "for (i = 0; i < counts[rank]; i++) hist[mine[i]]++;"
UNIQUE = """int kept = 1;
for (int i = 1; i < have; i++) if (chunk[i] != chunk[kept - 1]) chunk[kept++] = chunk[i];
have = kept;"""
SLIPS = {
    "peer -1": (B, "b2", [MINUS_ONE], "rank 0 receives from -1"),
    "peer out of range": (B, "b2", [("(rank + 1) % nprocs", "rank + 1")], "rank 1 names a rank"),
    "tags differ": (
        B,
        "b2",
        [
            (
                "1, MPI_INT, next, 0, MPI_COMM_WORLD);\n    }",
                "1, MPI_INT, next, 1, MPI_COMM_WORLD);\n    }",
            )
        ],
        "tag",
    ),
    "bad exit": (B, "b1", [("MPI_Finalize();", "")], "never called MPI_Finalize"),
    "crash": (B, "b1", [("return 0;", "free(words);")], "the answer had been given"),
    "not initialised": (B, "b1", [UNSET], "`count` is declared without a value"),
    "wrong datatype": (
        B,
        "b1",
        [("int count = 0, total = 0;", "unsigned long count = 0, total;"), ("-> %d", "-> %lu")],
        "names MPI_INT, but its variable needs MPI_UNSIGNED_LONG",
    ),
    "buffers swapped": (
        B,
        "b1",
        [(REDUCE, "MPI_Reduce(&total, &count, 1, MPI_INT")],
        "change places",
    ),
    "rank count hard-coded": (
        B,
        "b1",
        [("(nwords + nprocs - 1) / nprocs", "(nwords + 3) / 4")],
        "the 4 at ImplementationB.cpp:44",
    ),
    "pointers compared": (
        B,
        "b1",
        [('strcmp(argv[3], "b1") == 0', 'argv[3] == "b1"')],
        "compares pointers",
    ),
    "remainder dropped": (B, "b2", [DROP], "mod 2 = 1"),
    "other words matched": (B, "b1", [ANY_CASE], "differ only in case"),
    "wrong sum": (B, "b2", [("total += count;", "total = count;")], "one neighbour"),
    "word missed": (B, "b1", [("int i = 0; i < chunk", "int i = !rank; i < chunk")], "1 too low"),
    "words counted twice": (
        B,
        "b1",
        [("i < chunk;", "i <= chunk;"), ("strcmp(mine[i],", "strcmp(rank ? mine[i] : words[i],")],
        "the word after rank 0's share counts twice",
    ),
    "wrong output format": (
        B,
        "b1",
        [("Word Frequency: %s -> %d", "%s occurs %d times")],
        "only the form",
    ),
    "no output file": (A, "a", [("argv[4]", '"histogram.txt"')], "in histogram.txt are right"),
    "image misread": (A, "a", [("if (line[0] == '#') ", "")], "has a comment line"),
    "matrix misread": (
        A,
        "a",
        [('fscanf(f, "%d", &matrix[i])', 'matrix[i] = fgetc(f) - 48, fscanf(f, "%*[,\\n]")')],
        "has commas",
    ),
    "initiator counted from 1": (A, "a", [("atoi(argv[3])", "atoi(argv[3]) - 1")], "takes 1 from"),
    "ranks' counts lost": (
        A,
        "a",
        [("hist[j] += buf[j]", "buf[j] += hist[j]")],
        "which is the initiator",
    ),
    "ranks' counts repeated": (
        A,
        "a",
        [("waiting--;", f"waiting--; {COUNT_AGAIN}")],
        "once for each of its links, the initiator's once more",
    ),
    "pixels missed": (A, "a", [("i = 0; i < counts", "i = 1; i < counts")], "as there are ranks"),
    "intensity missed": (A, "a", [("j < 256", "j < 255")], "only the count of intensity 255"),
    "merge drops a tail": (SORT, "sort", [("while (i < *na) c[k++] = a[i++];", "")], "used up"),
    "equal values lost": (
        SORT,
        "sort",
        [("have - 1);", f"have - 1); {UNIQUE}")],
        "every value that is lost is equal to one that is kept",
    ),
    "needs a power of two": (
        SORT,
        "sort",
        [("if (id + step < p) {", "{")],
        "right on 2 and 4 ranks, but not on 3",
    ),
    "not the sheet's values": (
        SORT,
        "sort",
        [("rand() % 99999 + 1", "rand() % 5000"), ("show(data, n);", "")],
        "does not show its input",
    ),
}
QUICK = ("peer -1", "not initialised", "remainder dropped", "matrix misread")


def graded(base, part, edits, folder, *flags):
    cases = (f"--case={part}/{case}" for case in CASES[part][1].split())
    return Graded(variant(base, folder, *edits), folder, *cases, *flags)


@pytest.mark.parametrize(
    "kind", [pytest.param(kind, marks=[] if kind in QUICK else pytest.mark.large) for kind in SLIPS]
)
def test_a_slip_is_named_first_and_charged_once(kind, tmp_path):
    base, part, edits, words = SLIPS[kind]
    result, worth = graded(base, part, edits, tmp_path), CASES[part][0]
    assert f"first to mend ({kind})" in result.json["output"], result.text
    assert words in result.text and f"one slip ({kind})" in result.text
    assert 0.75 * worth <= result.score < worth


@pytest.mark.large
@pytest.mark.parametrize(
    ("edits", "words"),
    [
        ([('  fscanf(f, "%d", &maxval);', "")], "header is counted as a pixel"),
        ([("  } else {\n    FILE*", "  }\n  if (rank == 0) {\n    FILE*")], "and not rank 0"),
        ([("hist[mine[i]]++", "hist[mine[i]] += 2")], "counts every pixel twice"),
        (
            [("    FILE* out", f"    {COUNT_AGAIN}\n    FILE* out")],
            "counts the initiator's pixels twice",
        ),
    ],
)
def test_other_slips_of_the_same_names(edits, words, tmp_path):
    result = graded(A, "a", edits, tmp_path)
    assert words in result.text and result.score >= 30


@pytest.mark.large
def test_a_slip_that_spoils_an_answer_is_not_charged_for_the_rules_too(tmp_path):
    result = graded(A, "a", [("if (line[0] == '#') fgets(line, sizeof line, f);", "")], tmp_path)
    assert result.faults("a") == {"answers": "image misread"} and result.score == 35


NEEDS_A_NEWLINE = ("if (n > 0", "if (c != EOF && n > 0")
LAST_WORD_AGAIN = "if (c == EOF && !n) strcpy(words[nwords], words[nwords - 1]), nwords++;"
WRITE = "for (i = 0; i < 256; i++) fprintf"
ONE_MORE_HOP = "MPI_ANY_SOURCE, EXPLORE, MPI_COMM_WORLD, &st);"


@pytest.mark.large
@pytest.mark.parametrize(
    ("part", "edit", "words"),
    [
        ("b1", ("      n = 0;", f"{LAST_WORD_AGAIN} n = 0;"), "counts the last word twice"),
        ("b1", ("n < LEN && nwords", "n < LEN - 1 && nwords"), "Case ends"),
        ("a", ('\\n", hist[i]', '\\n", (unsigned short)hist[i]'), "Case large"),
        ("a", (WRITE, f"if (hist[255] + hist[254] + hist[253]) {WRITE}"), "Case tail"),
        ("a", (ONE_MORE_HOP, f"{ONE_MORE_HOP} hello = *buf + 1; *hist += hello > 3;"), "Case path"),
    ],
    ids=["last word twice", "15 letters", "16 bits", "no white", "4 deep"],
)
def test_a_mistake_that_only_an_extreme_input_shows(part, edit, words, tmp_path):
    source = variant(A if part == "a" else B, tmp_path, edit)
    result = Graded(source, tmp_path)
    assert words in result.text and "remainder" not in result.text, result.text
    assert 0.75 * CASES[part][0] <= result.json["extra_data"]["parts"][part] < CASES[part][0]


@pytest.mark.large
def test_a_text_that_ends_in_a_letter_is_not_taken_for_a_remainder(tmp_path):
    rubric = (paths.SHARE / "lab_b_wordfreq/rubrics/wordfreq.toml").read_text()
    own = '[[parts.b1.cases]]\ntext = "own.txt"\nword = "sea"\nranks = 2\n'
    (tmp_path / "r.toml").write_text(rubric + own)
    (tmp_path / "own.txt").write_text("the sea at night\n" * 20 + "the open sea")
    source = variant(B, tmp_path, NEEDS_A_NEWLINE)
    result = Graded(source, tmp_path, "--rubric=r.toml", "--case=b1/own-1", "--case=b1/odd")
    assert "is right once a newline follows that word" in result.text and result.score == 19


@pytest.mark.large
def test_one_too_many_is_not_always_the_last_word(tmp_path):
    result = graded(B, "b1", [NEEDS_A_NEWLINE, ("argv[2], total", "argv[2], total + 1")], tmp_path)
    assert "1 too high" in result.text
    assert "last word" not in result.text and "counter" not in result.text


TINY_CASES = """
[[parts.a.cases]]
image = "dot.pgm"
matrix = "two.txt"
[[parts.a.cases]]
image = "raw.pgm"
matrix = "one.txt"
[[parts.b2.cases]]
text = "one.txt"
word = "é"
ranks = 3
[[parts.b2.cases]]
text = "few.txt"
word = "é"
ranks = 1
"""


@pytest.mark.large
@pytest.mark.parametrize("case", ["a/own-1", "a/own-2", "b2/own-1", "b2/own-2"])
def test_every_suspect_copes_with_an_instructors_tiny_case(case, tmp_path):
    files = {"dot.pgm": "P2 1 1 255 7", "raw.pgm": "P5 2 1 255\nab", "few.txt": "é à é"}
    rubric = (paths.SHARE / "lab_a_histogram/rubrics/default.toml").read_text()
    rubric = edited(rubric, [("closed = false", 'words = "letters"')]) + TINY_CASES
    for name, text in (files | {"one.txt": "0", "two.txt": "0 1\n1 0", "r.toml": rubric}).items():
        (tmp_path / name).write_text(text)
    variant(A, tmp_path / "work", ('out, "%d\\n", hist[i]', 'out, "%d\\n", i % 3'))
    variant(B, tmp_path / "work", ("argv[2], total);", "argv[2], 77);"))
    result = Graded(tmp_path / "work", tmp_path, "--rubric=r.toml", "--case", case)
    assert "answers" in result.faults(case.split("/")[0]) and "one slip" not in result.text


def test_the_rubric_sets_what_a_slip_costs(tmp_path):
    rubric = (paths.SHARE / "lab_b_wordfreq/rubrics/wordfreq.toml").read_text()
    (tmp_path / "kind.toml").write_text(edited(rubric, [("slip = 0.25", "slip = 0.04")]))
    assert graded(B, "b1", [DROP], tmp_path, "--rubric=kind.toml").score == 24


@pytest.mark.large
def test_two_slips_are_both_named_and_both_charged(tmp_path):
    result = graded(B, "b2", [MINUS_ONE, DROP], tmp_path)
    assert "(peer -1)" in result.text and "(remainder dropped)" in result.text
    assert 12.5 <= result.score < 18.75


@pytest.mark.large
def test_an_array_that_is_cut_within_its_slots(tmp_path):
    edits = [
        ("(nwords + nprocs - 1) / nprocs", "MAXWORDS * LEN / nprocs"),
        ("chunk * LEN, MPI_CHAR, mine, chunk * LEN", "chunk, MPI_CHAR, mine, chunk"),
        ("i < chunk;", "i < chunk / LEN;"),
    ]
    result = Graded(variant(B, tmp_path, *edits), tmp_path, "--case=b2/full", "--case=b2/long")
    assert result.faults("b2") == {"answers": "words cut"}
    assert "297,142 bytes, which is no whole number of 16-byte slots" in result.text


def test_a_mistake_that_nothing_explains_gets_no_advice_and_no_discount(tmp_path):
    result = graded(B, "b1", [("argv[2], total);", "argv[2], total * 7 / 5);")], tmp_path)
    assert result.score == 13
    told = result.text.split("Fault (wrong count): ")[1].splitlines()
    assert told[0].startswith("it counted") and told[1].strip().startswith("Repeat:")
