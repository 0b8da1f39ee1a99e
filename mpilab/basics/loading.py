"""Imports the Python in a lab's folder, and says in one line where it went wrong."""

import importlib
import re
import sys
import traceback
import zlib
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from pathlib import Path
from types import ModuleType

from mpilab.basics import paths
from mpilab.basics.errors import InputError

_LABS_CODE = ("lab_", "mpilab.grading.labs")


def blame(error: Exception) -> InputError | None:
    """The error at the last line of a lab's code that it came through, if there is one."""
    places = [
        (frame.f_code.co_filename, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__", "").startswith(_LABS_CODE)
    ]
    said = str(error)
    if isinstance(error, SyntaxError):
        places, said = [(error.filename or "", error.lineno or 0)], error.msg
    if not places:
        return None
    file, line = places[-1]
    return InputError(f"{file}: line {line}: {type(error).__name__}: {' '.join(said.split())}")


def imported(name: str, file: Path) -> ModuleType:
    try:
        return importlib.import_module(name)
    except InputError:
        raise
    except Exception as error:
        raise blame(error) or InputError(f"{file}: {error}") from error


def load(folder: Path, module: str) -> ModuleType:
    """The folder becomes a package, so that relative imports stay within it."""
    path = folder.joinpath(*module.split("."))
    file = path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
    if not file.is_file():
        raise InputError(f"{file}: there is no such file")
    package = re.sub(r"\W", "_", folder.name)
    if folder != paths.SHARE / package:  # another folder may have its name
        package = f"lab_{package.removeprefix('lab_')}_{zlib.crc32(bytes(folder)):x}"
    if package not in sys.modules:
        spec = ModuleSpec(package, None, is_package=True)
        spec.submodule_search_locations = [str(folder)]
        sys.modules[package] = module_from_spec(spec)
    return imported(f"{package}.{module}", file)
