"""The changes that tests/mutation makes to a source."""

import runpy

from running import SOURCE

mutants_of = runpy.run_path(str(SOURCE / "tests/mutation/mutants.py"))["mutants_of"]

UNTOUCHED = ["#include <x86.h>", "// 1 + 2", '"3 < 4, (true"']
PROGRAM = f"""{UNTOUCHED[0]}
void pass(int* values, int n) {{  {UNTOUCHED[1]}
  for (int i = 0; i < n; i++) values[i] += 7;
  puts({UNTOUCHED[2]});
  MPI_Send(values, std::min(n, 9), MPI_INT, next, tag, comm);
  MPI_Reduce(values, sums, n, MPI_INT, MPI_SUM, master,
             comm);
}}
"""


def test_each_kind_of_change_is_made_to_code_alone():
    mutants = mutants_of(PROGRAM)
    for kind, old, new in [
        ("operator", "i < n", "i <= n"),
        ("constant", "7", "(8)"),
        ("off by one", "i < n", "i < n - 1"),
        ("off by one", "[i]", "[i + 1]"),
        ("swapped arguments", "next, tag", "tag, next"),
        ("deleted statement", "values[i] += 7;", ";"),
        ("MPI operation", "MPI_SUM", "MPI_MAX"),
        ("datatype", "MPI_INT, next", "MPI_CHAR, next"),
        ("count", "std::min(n, 9)", "(std::min(n, 9)) - 1"),
        ("peer", "next", "(next) + 1"),
        ("root", "master", "(master) + 1"),
    ]:
        assert (kind, PROGRAM.replace(old, new)) in [(each.kind, each.text) for each in mutants]
    for each in mutants:
        assert each.text != PROGRAM
        assert each.kind == "deleted statement" or all(text in each.text for text in UNTOUCHED)
