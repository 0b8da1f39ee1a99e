"""Each way to give a case its input and its right answer, and each rule, on one small program."""

import struct

import pytest
from assignments import ASSIGNMENTS, by_check, losses
from classes import write_files
from grading import Graded, edited
from running import mpilab

pytestmark = pytest.mark.large

TOTAL = (ASSIGNMENTS / "total/total.c").read_text()
ONE_MORE = ("total += numbers[i];", "total += numbers[i] + (i == 0);")
BARRIERS = (
    "  MPI_Finalize",
    "  for (int i = 0; i < 3; i++) MPI_Barrier(MPI_COMM_WORLD);\n  MPI_Finalize",
)
SERIAL = """#include <stdio.h>
int main(void) {
  double x, sum = 0;
  while (scanf("%lf", &x) == 1) sum += x;
  printf("total %g", sum);
}
"""
CHECKER = """import sys
total, right = float(open(sys.argv[1]).read().split()[1]), sum(map(int, open("stdin.txt")))
print(f"on {sys.argv[2]} ranks it is off by {total - right:g}")
sys.exit(total != right)
"""
OWN_RULE = """from mpilab.grading.model import Fault, Rule

def short(run):
    if large := [each for each in run.trace.messages if each.bytes > 8]:
        return Fault("too long", f"{large[0].bytes} bytes{large[0].sent.site.at}", "", large)

RULES = {"short": Rule("Each message is one number", short)}
"""
OWN_LAB = """from mpilab.grading.model import Case, Fault, Lab, Option

def cases(_, options):
    right, given = 100 + options["plus"], {"in": b"100 %d" % options["plus"]}

    def judge(output):
        return None if f"total {right}" in output.printed else Fault("wrong", f"it is not {right}")

    return [Case("own", "two numbers", 3, [], given, judge, 2, stdin="in")]

LAB = Lab(cases, None, {}, {"plus": Option(0)})
"""
GIVEN = 'ranks = 3\nstdin_text = "1\\n2\\n4\\n8"'
REFERENCE = 'reference = "total.c"'


class Course:
    def __init__(self, folder, checks, case=GIVEN, part=REFERENCE, files=()):
        text = f"format = 2\n[parts.p]\npoints = 10\n{part}\n[[parts.p.cases]]\n{case}\n"
        own = {"assignment.toml": f"{text}[parts.p.checks]\n{checks}\n", "total.c": TOTAL}
        self.folder, self.rubric = folder, write_files(folder / "course", own | dict(files))

    def grade(self, *edits, flags=()):
        write_files(self.folder, {"mine.c": edited(TOTAL, edits)})
        return Graded("mine.c", self.folder, "--rubric", self.rubric, *flags)


@pytest.mark.parametrize(
    ("answers", "part", "files", "said"),
    [
        ("", REFERENCE, {}, "expected  total 15"),
        ("", 'serial = "serial.c"', {"serial.c": SERIAL}, "expected  total 15"),
        (", expected = 'right.txt'", "", {"right.txt": "total 15\r\n"}, "found     total 16"),
        (", pattern = ['^total', '15$']", "", {}, "matches the pattern 15$"),
        (
            ", checker = 'python3 check.py {output} {ranks}'",
            "",
            {"check.py": CHECKER},
            "on 3 ranks it is off by 1",
        ),
    ],
    ids=["reference", "serial", "stored", "pattern", "checker"],
)
def test_where_the_right_answer_comes_from(tmp_path, answers, part, files, said):
    course = Course(tmp_path, f"answers = {{ weight = 1{answers} }}", part=part, files=files)
    assert course.grade().score == 10
    wrong = course.grade(ONE_MORE)
    assert wrong.score == 0 and said in wrong.text


def test_binary_values_that_are_written_by_mpi_io(tmp_path):
    case = f"{GIVEN}\nargs = 'sums.bin'\noutput = 'sums.bin'\nexpected = 'right.bin'"
    files = {"right.bin": struct.pack("=3d", 1 + 8, 11, 15 + 1e-12)}
    checks = "answers = { weight = 1, type = 'float64', tolerance = 1e-9 }\n"
    checks += "calls = { weight = 1, require = 'MPI_File_write*' }"
    course = Course(tmp_path, checks, case, files=files)
    assert course.grade().score == 10
    wrong = course.grade(ONE_MORE)
    assert losses(wrong.json) == {"answers": "wrong answer"}
    assert "value 0 of sums.bin, at byte 0, is 10.0 in place of 9.0" in wrong.text


def test_a_generator_gets_the_seed(tmp_path):
    case = "ranks = 2\ngenerate = 'echo {seed} 5 > in.txt'\nstdin = 'in.txt'"
    wrong = Course(tmp_path, "answers = 1", case).grade(ONE_MORE, flags=["--seed=700"])
    assert "expected  total 705" in wrong.text


def test_a_hidden_case_shows_nothing_of_itself_unless_it_is_asked_for(tmp_path):
    case = f"{GIVEN}\n[[parts.p.cases]]\nranks = 2\nhidden = true\nstdin_text = '424242'"
    course = Course(tmp_path, "answers = 1", case)
    known = ('printf("total %g\\n", total)', 'puts("total 15")')
    graded = course.grade(known)
    assert graded.score == 5 and "hidden from students" in graded.text
    pages = [file.read_bytes() for file in tmp_path.glob("feedback/**/*") if file.is_file()]
    assert pages and b"424242" not in b"".join([*pages, f"{graded.text}{graded.json}".encode()])
    assert "expected  total 424242" in course.grade(known, flags=["--case=p/2"]).text


def test_calls_that_are_allowed_or_capped_and_the_count_of_messages(tmp_path):
    checks = """
    only = { weight = 1, rule = "calls", allow = ["point-to-point", "MPI_Bcast"] }
    few = { weight = 1, rule = "calls", at_most = { MPI_Barrier = 2 } }
    enough = { weight = 1, rule = "calls", at_most = { MPI_Barrier = 3 } }
    but = { weight = 1, rule = "calls", forbid = "collectives", allow = "MPI_Bcast" }
    messages = 1
    """
    course = Course(tmp_path, checks)
    graded = course.grade(BARRIERS)
    assert losses(graded.json) == {"only": "forbidden call", "few": "too many calls"}
    assert "3 calls of MPI_Barrier, and the limit for each rank is 2" in graded.text
    assert "total.c:29" in by_check(graded.json)["only"]["output"]
    singly = "for (int i = 0; i < 64; i++) MPI_Bcast(numbers + i, 1,"
    graded = course.grade(("MPI_Bcast(numbers, 64,", singly))
    assert losses(graded.json) == {"messages": "too many messages"}
    assert "128 of them in MPI_Bcast at total.c:13" in graded.text


def test_a_shape_from_a_matrix(tmp_path):
    files = {"ring.txt": "0 1 0 1\n1 0 1 0\n0 1 0 1\n1 0 1 0\n"}
    checks = "neighbours = { weight = 1, shape = 'matrix', matrix = 'ring.txt' }"
    course = Course(tmp_path, checks, GIVEN.replace("ranks = 3", "ranks = [3, 4]"), files=files)
    assert course.grade().score == 10
    across = "MPI_Sendrecv_replace(numbers, 1, MPI_INT, rank ^ 2, 1, rank ^ 2, 1, MPI_COMM_WORLD,"
    graded = course.grade(
        ("  MPI_Finalize", f"if (size == 4) {across} MPI_STATUS_IGNORE);\n  MPI_Finalize")
    )
    assert graded.score == 0 and "4 of 8 messages follow no link of the network" in graded.text


def test_the_labs_hygiene_checks_and_a_rule_of_the_courses_own(tmp_path):
    checks = "all_received = 1\nall_waited = 1\nunbuffered = 1\nportable = 1\nshort = 1"
    course = Course(tmp_path, checks, files={"checks.py": OWN_RULE})
    assert course.grade().score == 10
    stray = "MPI_Request r; MPI_Isend(numbers, 2, MPI_DOUBLE, after, 9, MPI_COMM_WORLD, &r);"
    graded = course.grade(("  MPI_Finalize", f"{stray}\n  MPI_Finalize"))
    assert losses(graded.json).keys() == {"all_received", "all_waited", "short"}
    assert "16 bytes at total.c:29" in graded.text


def test_a_program_that_does_nothing_keeps_no_rule(tmp_path):
    checks = (
        "calls = { weight = 1, forbid = 'MPI_Reduce' }\ntraffic = 1\nall_received = 1\nshort = 1"
    )
    course = Course(tmp_path, checks, files={"checks.py": OWN_RULE})
    assert course.grade(("  double numbers", "return MPI_Finalize();\n  double numbers")).score == 0


def test_a_harness_neither_earns_nor_loses_a_rule(tmp_path):
    harness = TOTAL.replace(
        "  double numbers", "  void greet(int);\n  greet(rank);\n  double numbers"
    )
    greets = "#include <mpi.h>\nvoid greet(int rank) { %s }"
    send = "if (rank < 2) MPI_Sendrecv_replace(&rank, 1, MPI_INT, !rank, 5, !rank, 5, "
    files = {"total.c": harness, "greet.c": greets % f"{send}MPI_COMM_WORLD, MPI_STATUS_IGNORE);"}
    checks = "calls = { weight = 1, forbid = 'MPI_Bcast' }\n"
    checks += "neighbours = { weight = 1, shape = 'star' }"
    course = Course(tmp_path, checks, GIVEN, "reference = 'greet.c'\nprovided = 'total.c'", files)
    write_files(tmp_path, {"greet.c": greets % ""})
    stub = Graded("greet.c", tmp_path, "--rubric", course.rubric)
    assert stub.score == 0 and "only the course's files pass data" in stub.text


def test_speed_by_the_clock(tmp_path):
    """Only the way to the points is tested, so any time earns them."""
    checks = "speedup = { weight = 1, ranks = 2, timed = true, repeats = 1, target = 1e-6 }"
    graded = Course(tmp_path, f"answers = 1\n{checks}").grade()
    assert graded.score == 10 and "by the clock" in (tmp_path / "feedback/index.html").read_text()


def test_a_kit_does_without_a_rule_that_needs_a_hidden_case(tmp_path):
    case = f"{GIVEN}\n[[parts.p.cases]]\nranks = 2\nhidden = true\nstdin_text = '1'"
    course = Course(tmp_path, "answers = 1\ntraffic = { weight = 1, cases = 2 }", case)
    assert mpilab("handout", "--rubric", course.rubric, "--out", tmp_path / "kit").ok
    assert course.grade().score == 10
    course.rubric = tmp_path / "kit"
    graded = course.grade()
    assert graded.score == 5 and "needs a case that is hidden from students" in graded.text


def test_a_rule_may_be_kept_to_some_cases(tmp_path):
    case = f"{GIVEN}\n[[parts.p.cases]]\nname = 'pair'\nranks = 2\nstdin_text = '1'"
    course = Course(tmp_path, "neighbours = { weight = 1, shape = 'line', cases = 'pair' }", case)
    assert course.grade().score == 10  # though on three ranks its ring is no line


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("[0].sent", "[0].snet", "checks.py: line 5: AttributeError"),
        ("return Fault", "return True or Fault", "checks.short: a rule must return None, a Fault"),
    ],
)
def test_a_mistake_in_a_rule_of_the_courses_own_is_named(tmp_path, old, new, said):
    course = Course(tmp_path, "short = 1", files={"checks.py": OWN_RULE.replace(old, new)})
    write_files(tmp_path, {"mine.c": TOTAL.replace("&total, 1,", "numbers, 2,")})
    result = mpilab("grade", "mine.c", "--rubric", course.rubric, cwd=tmp_path)
    assert result.status == 1 and said in result.stderr and result.stderr.count("\n") == 1


def test_a_program_that_is_not_begun_learns_nothing_of_a_hidden_case(tmp_path):
    case = "ranks = 2\nhidden = true\nstdin_text = '424242'"
    course = Course(tmp_path, "answers = { weight = 1, compare = 'numbers' }", case)
    guesses = ("  double numbers", 'puts("total 0"); return MPI_Finalize();\n  double numbers')
    graded = course.grade(guesses)
    assert graded.score == 0 and "424242" not in f"{graded.text}{graded.json}"


def test_a_whole_lab_of_the_courses_own_adds_cases_and_options(tmp_path):
    part = f"{REFERENCE}\noptions.plus = 1"
    course = Course(tmp_path, "answers = 1\ntraffic = 1", part=part, files={"checks.py": OWN_LAB})
    assert course.grade().score == 10
    knows_the_files_case = ('printf("total %g\\n", total)', 'puts("total 15")')
    graded = course.grade(knows_the_files_case)
    assert graded.score == 7.5 and "it is not 101" in graded.text
