"""The compatibility fixes: each builds code that an older compiler or another system accepted."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from mpilab.build import headers
from mpilab.build.diagnostics import BuildLog, Diagnostic
from mpilab.build.files import HEADER_SUFFIXES, Files, get_language

_MISSING_FILE = re.compile(
    r"fatal error: (.+): No such file or directory|No rule to make target '(.+?)', needed by"
)
# The language, the diagnostic, the flag, and the note that follows the diagnostic's location.
_FLAG_FIXES = (
    (
        "c",
        r"\[-W(implicit-function-declaration|implicit-int|int-conversion|return-mismatch"
        r"|incompatible-pointer-types|declaration-missing-parameter-type)\]",
        "-fpermissive",
        "is outdated C, which is an error since GCC 14 ({message}).",
    ),
    (
        "c",
        "multiple definition of",
        "-fcommon",
        "defines a global variable that another file defines too, which is an error since GCC 10."
        " Declare it `extern` in the header, and define it in one file.",
    ),
    (
        "c",
        "undefined reference to",
        "-fgnu89-inline",
        "calls an `inline` function that has no external definition. Declare it `static inline`.",
    ),
    ("c++", r"\[-Wnarrowing\]", "-Wno-narrowing", "is not valid since C++11 ({message})."),
    (
        "c++",
        r"\[-Wtemplate-body\]",
        "-Wno-template-body",
        "has an error in an unused template, which is reported since GCC 15 ({message}).",
    ),
)


@dataclass(frozen=True)
class Fix:
    """A change to the build, with the note that tells the user what is outdated."""

    note: str = field(compare=False)
    language: str = ""  # whose compiler gets `flags`
    flags: tuple[str, ...] = ()
    alias: tuple[str, str] | None = None  # a header's name as included, and its actual path
    environment: str = ""  # NAME=VALUE
    c_as_cxx: bool = False


Fixes = Mapping[str, Fix]  # a later fix replaces an earlier one with the same key


def summarize_message(diagnostic: Diagnostic) -> str:
    """Returns the message without its severity, its -W option and any lengthy type names."""
    message = re.sub(r"^[\w ]+: | \[-[Wf][\w+=-]+\]$| \{aka '.*?'\}", "", diagnostic.message)
    return message[:200]


def _find_header_fixes(log: BuildLog) -> dict[str, Fix]:
    """Only the headers that are needed, because others may conflict with the user's own names."""
    return {
        f"{language} <{header}>": Fix(
            f"{diagnostic.location} uses `{headers.get_undeclared_name(diagnostic)}` without "
            f"#include <{header}>. Some compilers allow that, but do add the line.",
            language,
            ("-include", header),
        )
        for (language, header), diagnostic in headers.find_missing_headers(log).items()
    }


def _find_actual_header(included: str, includer: str, files: Files) -> str:
    """Returns the header that a case-insensitive file system would find, or ""."""
    spelling = included.replace("\\", "/").lower()
    beside = posixpath.normpath(posixpath.join(posixpath.dirname(includer.lower()), spelling))
    suffix = "/" + re.sub(r"^(\.\.?/)+", "", spelling)
    matches = [name for name in files if name.lower() == beside]
    matches = matches or [name for name in files if f"/{name.lower()}".endswith(suffix)]
    if not matches and headers.is_standard_header(spelling):
        return f"<{spelling}>" if spelling != included else ""
    # A header with the same spelling is only missing from the include path.
    is_misspelt = len(matches) == 1 and not matches[0].endswith(re.sub(r"^(\.\.?/)+", "", included))
    return matches[0] if is_misspelt else ""


def _find_alias_fixes(log: BuildLog, files: Files) -> dict[str, Fix]:
    fixes = {}
    for error in log.errors:
        match = _MISSING_FILE.search(error.message)
        if not match or (match[2] and not match[2].lower().endswith(HEADER_SUFFIXES)):
            continue
        included = match[1] or match[2]
        if actual := _find_actual_header(included, error.file, files):
            subject = f"{error.location} includes" if match[1] else "The Makefile names"
            note = (
                f"{subject} {included}, but the file is {actual}. Linux needs the exact spelling."
            )
            fixes[f"alias {included}"] = Fix(note, alias=(included, actual))
    return fixes


def _find_flag_fixes(log: BuildLog) -> Iterator[dict[str, Fix]]:
    for language, pattern, flag, text in _FLAG_FIXES:
        for error in log.errors:
            if error.language == language and re.search(pattern, error.message):
                note = f"{error.location} {text.format(message=summarize_message(error))}"
                yield {flag: Fix(f"{note} It was built with {flag}.", language, (flag,))}
                break


def _find_cmake_fixes(log: BuildLog) -> dict[str, Fix]:
    for error in log.errors:
        if "Compatibility with CMake < 3.5 has been removed" in error.message:
            note = f"{error.location} asks for a CMake older than 3.5, which CMake 4 rejects."
            note += " It was built as for 3.5; raise the version in that line to 3.10 or later."
            return {"CMake minimum": Fix(note, environment="CMAKE_POLICY_VERSION_MINIMUM=3.5")}
    return {}


def _find_missing_return_fixes(log: BuildLog) -> dict[str, Fix]:
    """GCC optimises such a C++ function into a crash or an endless loop."""
    warnings = (
        diagnostic
        for diagnostic in log.diagnostics
        if diagnostic.language == "c++" and "warning: no return statement" in diagnostic.message
    )
    if not (warning := next(warnings, None)):
        return {}
    note = (
        f"The function that ends at {warning.location} has a return type but no `return`, which "
        "crashes once it is optimised. Return a value, or declare it `void`."
    )
    return {"missing return": Fix(note, "c++", ("-O0",))}


def _find_catch_all_header_fixes(log: BuildLog) -> dict[str, Fix]:
    for error in log.errors[:1]:
        is_cxx = error.language == "c++" and get_language(error.file) != "c"
        if is_cxx and (name := headers.get_undeclared_name(error)):
            note = f"{error.location} uses `{name}` without the header that declares it."
            note += " Some compilers allow that, but do add the #include."
            return {"every header": Fix(note, "c++", ("-include", "bits/stdc++.h"))}
    return {}


def propose_fixes(log: BuildLog, files: Files) -> Iterator[dict[str, Fix]]:
    """Yields the sets of fixes that `log` suggests, the least intrusive first. Any may be empty."""
    yield _find_cmake_fixes(log)
    yield _find_alias_fixes(log, files)
    yield _find_header_fixes(log)
    yield from _find_flag_fixes(log)
    yield _find_missing_return_fixes(log)
    yield _find_catch_all_header_fixes(log)
