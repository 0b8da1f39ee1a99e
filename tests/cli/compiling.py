"""Builds the programs that tests run."""

from mpilab.basics.process import Limits, run_process
from mpilab.build.builder import Builder
from mpilab.build.spec import BuildPolicy, BuildSpec, CompileOptions, load_project
from mpilab.build.toolchain import create_compile_command


def compile_source(source, output, *flags):
    """Compiles with a plain mpicc or mpicxx, as a user would by hand."""
    result = run_process(create_compile_command(source, output, flags), Limits())
    assert result.ok, result.stderr
    return output


def build_executable(path, directory):
    """Builds with the builder, as `mpilab run` does."""
    builder = Builder(load_project(path, BuildSpec()), directory, BuildPolicy())
    attempt = builder.build(CompileOptions())
    assert attempt.executable, attempt.log.text
    return attempt.executable
