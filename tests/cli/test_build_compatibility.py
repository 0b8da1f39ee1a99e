"""What older compilers and other systems accepted builds with a note, and a real error is shown."""

import pytest
from classes import write_files

from mpilab.basics.process import Limits, run_process
from mpilab.build.builder import Builder
from mpilab.build.files import uses_openmp
from mpilab.build.spec import BuildPolicy, BuildSpec, CompileOptions, load_project

STDIO = "#include <stdio.h>\n"
PRINT_VALUE = 'int main() { printf("%d", VALUE); }\n'
MAKE_C = "a: a.o b.o\n\t$(CC) a.o b.o -o a\n"
OLD_CMAKE = "cmake_minimum_required(VERSION 2.8)\nproject(a C)\nadd_executable(a a.c)\n"
OLD_C = (
    STDIO + "typedef enum { false, true } bool;\n"
    'int main() { printf("%d", seven()); }\nseven() { return 7; }\n'
)
OLD_CXX = (
    "#include <cstdio>\n#include <sstream>\n"
    'int main() { char* word = new char[2];\nstd::istringstream("7") >> word; printf("%s", word); }'
)


def create_builder(directory, files, **policy):
    """A single source is built in place, and any other set of files as a directory."""
    write_files(directory / "project", files)
    sources = [name for name in files if not name.lower().endswith(".h")]
    path = directory / "project" / (sources[0] if len(sources) == 1 else "")
    return Builder(load_project(path, BuildSpec()), directory / "out", BuildPolicy(**policy))


def run_build(builder):
    attempt = builder.build(CompileOptions())
    assert attempt.executable, attempt.log.text
    return run_process([attempt.executable], Limits(10)).stdout


def describe_failure(builder):
    attempt = builder.build(CompileOptions())
    assert not attempt.executable
    return builder.describe_failure(attempt)


# Each program prints 7. The strings are in the notes, one for each note.
OUTDATED = {
    "C before C23 and GCC 14": ({"a.c": OLD_C}, ["a.c:3 is outdated C", "a.c:2 is not valid C23"]),
    "C++ before C++20": ({"a.cpp": OLD_CXX}, ["a.cpp:4 is not valid C++20"]),
    "C++14": (
        {
            "a.cpp": STDIO
            + "auto get() throw(int) { return 7; }\n#define VALUE get()\n"
            + PRINT_VALUE
        },
        ["built as C++14"],
    ),
    "C++23": (
        {"a.cpp": STDIO + "#include <bit>\n#define VALUE std::byteswap(7 << 24)\n" + PRINT_VALUE},
        ["built as C++23"],
    ),
    "narrowing": (
        {"a.cpp": STDIO + "char bytes[] = {200, 7};\n#define VALUE bytes[1]\n" + PRINT_VALUE},
        ["a.cpp:2 is not valid since C++11"],
    ),
    "C++ in a .c file": (
        {"a.c": '#include <cstdio>\nint main() { std::puts(""); std::printf("\\r7"); }'},
        ["a.c is not valid C, so it was built as C++"],
    ),
    "a header for a function that returns a double": (
        {"a.c": STDIO + '#define VALUE (int)atof("7.5")\n' + PRINT_VALUE},
        ["uses `atof` without #include <stdlib.h>"],
    ),
    "a header that conflicts with the user's names": (
        {"a.c": STDIO + 'int div = 7;\n#define VALUE div + atoi("0")\n' + PRINT_VALUE},
        ["built with -fpermissive"],
    ),
    "a header that only the compiler knows": (
        {"a.cpp": STDIO + "#define VALUE (int)std::bitset<7>().size()\n" + PRINT_VALUE},
        ["uses `bitset` without #include <bitset>"],
    ),
    "missing headers in two files under make": (
        {
            "Makefile": MAKE_C,
            "a.c": "int get(void);\n#define VALUE get()\n" + PRINT_VALUE,
            "b.c": 'int get(void) { return atof("7.5"); }',
        },
        ["a.c:3 uses `printf`", "b.c:1 uses `atof`"],
    ),
    "a global in a header": (
        {
            "Makefile": MAKE_C,
            "a.c": STDIO + "int value;\n#define VALUE value\n" + PRINT_VALUE,
            "b.c": "int value = 7;",
        },
        ["built with -fcommon"],
    ),
    "an inline function at -O0": (
        {
            "Makefile": "a: a.c\n",
            "a.c": STDIO + "inline int get() { return 7; }\n#define VALUE get()\n" + PRINT_VALUE,
        },
        ["Declare it `static inline`"],
    ),
    "letter case beside a single source": (
        {
            "a.c": '#include <StdIO.h>\n#include "Util.h"\n' + PRINT_VALUE,
            "util.h": "#define VALUE 7",
        },
        ["includes StdIO.h, but the file is <stdio.h>", "includes Util.h, but the file is util.h"],
    ),
    "letter case and a backslash under make": (
        {
            "Makefile": "a: src/a.c Value.h\n\t$(CC) src/a.c -o a\n",
            "src/a.c": STDIO + '#include "..\\Inc\\util.h"\n#include "../Value.h"\n' + PRINT_VALUE,
            "inc/util.h": "#define BASE 3",
            "value.h": "#define VALUE BASE + 4",
        },
        ["The Makefile names Value.h", "the file is inc/util.h", "includes ../Value.h"],
    ),
    "an old CMake minimum": (
        {"CMakeLists.txt": OLD_CMAKE, "a.c": STDIO + "#define VALUE 7\n" + PRINT_VALUE},
        ["CMakeLists.txt:1 asks for a CMake older than 3.5"],
    ),
    "a missing return that -O2 would turn into a crash": (
        {"a.cpp": STDIO + 'int print() { printf("7"); }\nint main() { print(); }'},
        ["a.cpp:2 has a return type but no `return`"],
    ),
}


@pytest.mark.parametrize("name", OUTDATED)
def test_outdated_code_builds_with_one_note_for_each_fix(name, tmp_path):
    files, expected_notes = OUTDATED[name]
    builder = create_builder(tmp_path, files)
    assert run_build(builder).strip() == "7"
    assert len(builder.notes) == len(expected_notes), builder.notes
    for expected, note in zip(expected_notes, builder.notes, strict=True):
        assert expected in note


@pytest.mark.parametrize("name", [name for name in OUTDATED if "missing return" not in name])
def test_strict_policy_rejects_outdated_code(name, tmp_path):
    assert describe_failure(create_builder(tmp_path, OUTDATED[name][0], strict=True)).errors


@pytest.mark.parametrize("strict", [False, True])
def test_werror_counts_only_under_strict_policy(strict, tmp_path):
    files = {"Makefile": "CFLAGS = -Wall -Werror\na: a.c\n", "a.c": "int main() { int unused; }"}
    attempt = create_builder(tmp_path, files, strict=strict).build(CompileOptions())
    assert bool(attempt.executable) != strict


def test_current_code_builds_in_one_attempt_without_notes(tmp_path):
    builder = create_builder(tmp_path, {"a.c": STDIO + "#define VALUE 6 + true\n" + PRINT_VALUE})
    assert run_build(builder) == "7" and builder.notes == []
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["build-1"]


def test_makefile_standard_overrides_the_default(tmp_path):
    source = STDIO + "#define VALUE (int)__STDC_VERSION__\n" + PRINT_VALUE
    files = {"Makefile": "CFLAGS = -std=c99\na: a.c\n", "a.c": source}
    assert run_build(create_builder(tmp_path, files)) == "199901"


def test_unoptimized_make_build_tolerates_an_empty_vector_and_a_conditional_return(tmp_path):
    source = """#include <cstdio>
#include <vector>
int print(int* data) { if (data) return 1; std::printf("7"); }
int main() { std::vector<int> empty; print(&empty[0]); }"""
    assert run_build(create_builder(tmp_path, {"Makefile": "a: a.cpp\n", "a.cpp": source})) == "7"


ERRORS = {
    "beside outdated C": (
        {"a.c": OLD_C + "int x = y;"},
        "a.c:5:9: error: 'y' undeclared",
        "int x = y;",
    ),
    "in the second file, after a fix in the first": (
        {"Makefile": MAKE_C, "a.c": "#define VALUE 7\n" + PRINT_VALUE, "b.c": "\nint x = ;"},
        "b.c:2:9: error: expected expression",
        "int x = ;",
    ),
    "inside a library's template": (
        {"a.cpp": "#include <algorithm>\nstruct A {} a[2];\nint main() { std::sort(a, a + 2); }"},
        "a.cpp:3: error: no match",
        "int main() { std::sort(a, a + 2); }",
    ),
    "at the link": (
        {"a.c": "int absent(void);\nint main() {\n  return absent() + 1;\n}"},
        "a.c:3: undefined reference to `absent'",
        "return absent() + 1;",
    ),
    "in a header that does not exist": (
        {"a.c": '#include "Absent.h"\nint main() {}'},
        "a.c:1:10: fatal error: Absent.h: No such file",
        '#include "Absent.h"',
    ),
    "in CMakeLists.txt": (
        {"CMakeLists.txt": "cmake_minimum_required(VERSION 2.8)\nabsent()\n", "a.c": ""},
        'CMakeLists.txt:2: CMake Error: Unknown CMake command "absent"',
        "absent()",
    ),
    "in a Makefile": (
        {"Makefile": "a: a.c\n    cc a.c -o a\n", "a.c": ""},
        "Makefile:2: *** missing separator",
        "cc a.c -o a",
    ),
    "in a library's name": (
        {"Makefile": "LDLIBS = -labsent\na: a.c\n", "a.c": "int main() {}"},
        "ld: cannot find -labsent",
        "",
    ),
}


@pytest.mark.parametrize("name", ERRORS)
def test_failure_shows_the_first_real_error_and_its_line(name, tmp_path):
    files, expected_error, expected_line = ERRORS[name]
    failure = describe_failure(create_builder(tmp_path, files))
    assert failure.errors[0].startswith(expected_error) and failure.source_line == expected_line


@pytest.mark.parametrize(
    ("makefile", "command", "advice"),
    [
        ("CC := CC\na: a.cpp\n\t$(CC) -o $@ $<\n", "CC", "`make CC=mpicxx`"),
        ("a: a.cpp\n\tabsent-tool a.cpp >a\n", "absent-tool", "Install it"),
    ],
)
def test_failure_names_the_missing_command(makefile, command, advice, tmp_path):
    failure = describe_failure(create_builder(tmp_path, {"Makefile": makefile, "a.cpp": ""}))
    assert f"`{command}`" in failure.errors[0] and advice in failure.advice


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.c", "  #  pragma omp parallel", True),
        ("a.hpp", "#include <omp.h>", True),
        ("a.cpp", '#define FOR _Pragma("omp for")', True),
        ("a.f90", "  !$OMP PARALLEL", True),
        ("a.f", "C$OMP PARALLEL", True),
        ("a.c", "// #pragma omp parallel\n/* #include <omp.h> */", False),
        ("a.f90", "! use omp_lib", False),
        ("README.md", "#pragma omp parallel", False),
    ],
)
def test_openmp_is_detected_outside_comments(name, text, expected):
    assert uses_openmp({name: text.encode()}) == expected
