"""How a skeleton is cut from a plain program."""

import pytest
from running import SOURCE

from mpilab.basics.errors import InputError
from mpilab.basics.skeletons import cut, skeleton, sources

MAIN = """// A title.
//
//   mpicxx first.cpp main.cpp last.cpp -o Mine

#include <mpi.h>

#include "steps.hpp"

int main() {
  return first() + last();
}
"""
HEADER = "#pragma once\n\nint first();\n// The last step.\nint last();\nint unused();\n"
FIRST = """// This gives the idea away.

#include <vector>

#include "steps.hpp"

int first() {
  // BEGIN SOLUTION 1: Return one,
  //   and no more.
  // UNTIL THEN: return 0;
  return 1;
  // END SOLUTION
}
"""
LAST = """// BEGIN SOLUTION 2: helpers
int two() { return 2; }
// END SOLUTION
int last() {
  // BEGIN SOLUTION 2: Return two.
  return two();
  // END SOLUTION
}
"""
CUT = """// A title.
//
//   mpicxx Mine.cpp -o Mine

#include <mpi.h>
#include <vector>

// The last step.
int last();

int first() {
  // TODO 1: Return one, and no more.
  return 0;
}

int main() {
  return first() + last();
}

int last() {
  // TODO 2: Return two.
}
"""


def lab_in(folder, first=FIRST, **saving):
    files = {"main.cpp": MAIN, "steps.hpp": HEADER, "first.cpp": first, "last.cpp": LAST}
    for name, text in files.items():
        (folder / name).write_text(text, **saving)
    return folder / "main.cpp"


@pytest.mark.parametrize("saving", [{}, {"newline": "\r\n", "encoding": "utf-8-sig"}])
def test_the_files_are_pasted_and_their_solutions_cut(saving, tmp_path):
    main = lab_in(tmp_path, **saving)
    assert sources(tmp_path) == {"Mine.cpp": main}
    assert skeleton(main, solved=False) == CUT


def test_some_or_all_of_the_solutions_can_stay(tmp_path):
    main = lab_in(tmp_path)
    half = CUT.replace("  // TODO 1: Return one, and no more.\n  return 0;", "  return 1;")
    assert skeleton(main, solved=False, up_to=1) == half
    whole = half.replace("int last() {\n  // TODO 2: Return two.", "int last() {\n  return two();")
    assert skeleton(main, solved=True) == whole.replace(
        "int last() {", "int two() { return 2; }\nint last() {"
    )


def test_a_program_in_c_has_a_skeleton_of_its_own(tmp_path):
    main = lab_in(tmp_path)
    (tmp_path / "c").mkdir()
    for file in tmp_path.glob("*.?pp"):
        text = file.read_text().replace("pp", "").replace("mpicxx", "mpicc")
        text = text.replace("-o Mine", "-o Mine -lm").replace("<vector>", "<math.h>")
        text = text.replace("#include <mpi.h>", "#define _GNU_SOURCE\n#include <mpi.h>")
        (tmp_path / "c" / file.name.removesuffix("pp")).write_text(text)
    assert sources(tmp_path) == {"Mine.cpp": main, "Mine.c": tmp_path / "c/main.c"}
    assert skeleton(tmp_path / "c/main.c", solved=False) == CUT.replace(
        "mpicxx Mine.cpp -o Mine\n\n#include <mpi.h>\n#include <vector>",
        "mpicc Mine.c -o Mine -lm\n\n#define _GNU_SOURCE\n#include <mpi.h>\n#include <math.h>",
    )
    main.unlink()
    assert list(sources(tmp_path)) == ["Mine.c"]


def test_a_starter_of_release_0_1_may_paste_the_shared_scatter(tmp_path):
    (driver := tmp_path / "starter/Old.cpp").parent.mkdir()
    driver.write_text('// Old.\n\n#include "common/scatter.cpp"\n\nint main() {}\n')
    assert sources(tmp_path) == {"Old.cpp": driver}
    text = skeleton(driver, solved=False)
    assert "  // TODO: fill in each rank's notice with MPI_Scatter.\n" in text
    assert "MPI_Scatterv(" not in text and "MPI_Scatterv(" in skeleton(driver, solved=True)


def test_cutting_one_file_changes_only_its_marked_blocks(tmp_path):
    before = '#pragma once\n#include "absent.h"\n#include <stdio.h>  \n\n\n\nint one(void) {\n'
    block = "\t// BEGIN SOLUTION 1: Return one.\n\t// UNTIL THEN: return 0;\n\treturn 1;\n"
    helpers = "// BEGIN SOLUTION 1: helpers\nint two;\n// END SOLUTION\n"
    (file := tmp_path / "one.h").write_text(f"{before}{block}\t// END SOLUTION\n}}\n{helpers}\t;")
    assert cut(file, solved=True) == before + "\treturn 1;\n}\nint two;\n\t;"
    assert cut(file, solved=False) == before + "    // TODO 1: Return one.\n    return 0;\n}\n\t;"
    file.write_text(before + block)
    with pytest.raises(InputError, match="one.h: line 8"):
        cut(file, solved=False)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("SOLUTION 1:", "SOLUTION 1", "first.cpp: line 8"),
        ("BEGIN SOLUTION", "Begin solution", "first.cpp: line 8"),
        ("  // END SOLUTION\n", "", "first.cpp: line 8"),
        ("  // BEGIN SOLUTION 1: Return one,\n", "", "first.cpp: line 9"),
        ("steps.hpp", "gone.hpp", "there is no file gone.hpp"),
    ],
)
def test_a_slip_is_refused_and_hands_out_no_solution(old, new, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        skeleton(lab_in(tmp_path, FIRST.replace(old, new)), solved=False)


@pytest.mark.parametrize(
    ("lab", "lines"), [("lab_b_wordfreq", 90), ("lab_mergesort", 90), ("lab_a_histogram", 130)]
)
def test_the_core_labs_skeletons_are_short(lab, lines):
    assert len(skeleton(SOURCE / lab / "main.cpp", solved=False).splitlines()) <= lines


@pytest.mark.parametrize("lab", sorted(SOURCE.glob("lab_*/")), ids=lambda lab: lab.name)
def test_nothing_outside_tuned_knows_of_tuning(lab):
    for file in lab.glob("*.?pp"):
        for word in ("tuned/", "common/tuning", "max_bytes", "pieces(", "hwy"):
            assert word not in file.read_text(), f"{file} has {word}"


def test_markers_may_be_the_comments_of_c89(tmp_path):
    block = "  /* BEGIN SOLUTION 1: Return one. */\n  /* UNTIL THEN: return 0; */\n  return 1;\n"
    (file := tmp_path / "one.c").write_text(f"{block}  /* END SOLUTION */\n")
    assert cut(file, solved=False) == "  /* TODO 1: Return one. */\n  return 0;\n"
    assert cut(file, solved=True) == "  return 1;\n"
    file.write_text("/* BEGIN SOLUTION 1: Do. */ secret(); /* now */\n/* END SOLUTION */\n")
    with pytest.raises(InputError, match="one.c: line 1"):
        cut(file, solved=False)
