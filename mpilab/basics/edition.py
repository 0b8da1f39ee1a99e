"""Whether this copy of mpilab is the students' package, which has no solutions."""

from mpilab.basics import paths

MARK = "README-student.md"  # under share/mpilab
FOR_STUDENTS = (paths.SHARE / MARK).exists()
INSTRUCTORS_COMMANDS = ("demo", "draft", "handout", "package", "gradescope", "bench", "replays")
