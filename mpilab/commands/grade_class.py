"""mpilab grade --class: from a download to the gradebook, the pages and the uploads."""

import argparse
from collections.abc import Callable, Iterator, Sequence

from mpilab.basics.files import sole_writer
from mpilab.grading.batch import Batch
from mpilab.grading.course import marks, uploads
from mpilab.grading.course.changes import adopt_results
from mpilab.grading.course.publishing import publish
from mpilab.grading.course.record import Record
from mpilab.grading.destinations import check_for_class
from mpilab.grading.gradebook import Entry, Overview, commonest_faults
from mpilab.grading.grader import Grader
from mpilab.grading.roster import read_roster
from mpilab.grading.rubric import Rubric, read_rubric
from mpilab.trace.sites import printable
from mpilab.trace.wording import counted


def _summary(entries: Sequence[Entry], overview: Overview) -> Iterator[str]:
    for entry in entries:
        if entry.facts["refusal"]:
            yield f"{entry.student.label}: not graded: {entry.facts['refusal']}"
        elif entry.found:
            yield f"{entry.student.label}: {'; '.join(entry.found)}"
    if faults := commonest_faults(entries)[:10]:
        yield "The commonest faults:"
        yield from (f"{len(who):>5}  {fault}" for fault, who in faults)
    if overview.changes:
        yield f"{counted(len(overview.changes), 'score')} changed:"
    for change in overview.changes:
        checks = f" ({', '.join(change.checks)})" if change.checks else ""
        why = ", ".join(change.reasons)
        yield f"  {change.student.label}: {change.scores}{checks}; what changed: {why}"
    if waiting := sum(entry.final.mark is None for entry in entries):
        whom = counted(waiting, "student")
        yield f"No final mark yet for {whom}: fill in {marks.FILE}, and run this again."
    if overview.only_cases:
        yield f"This is not a full grading: only --case {', '.join(overview.only_cases)} was run."
    similarity = overview.similarity
    if similarity.problem:
        yield f"Programs were not compared: {similarity.problem}."
    if similarity.pairs:
        pairs = counted(len(similarity.pairs), "pair")
        yield f"The class's page shows {pairs} of similar programs."
    if copiers := {copy.sides[0].student for copy in similarity.copies}:
        whom = counted(len(copiers), "student")
        yield f"The class's page flags the work of {whom} as close to a model solution."


def grade_class(args: argparse.Namespace, grader_for: Callable[[Rubric], Grader]) -> int:
    out = args.out
    check_for_class(args.folder, out)
    rubric = read_rubric(args.rubric, [args.folder])
    students, ignored = read_roster(args.folder, out, [*rubric.sources, *rubric.manual])
    with sole_writer(out):
        sheet = marks.MarkSheet(out / marks.FILE, rubric, students)  # a bad cell stops it early
        record = Record(out)
        remarks = [
            f"Ignored {name}: it is no folder, zip or Canvas file, or it is a link."
            for name in ignored
        ]
        grader = grader_for(rubric)
        sheet.add_missing_rows()  # so that marking by hand can begin at once
        adopt_results(record, students)
        batch = Batch(grader, out)
        entries = batch.run(students, args.jobs)
        sheet = marks.MarkSheet(out / marks.FILE, rubric, students)  # with what was typed meanwhile
        entries, overview = publish(grader, entries, sheet, record, remarks)
    print(
        f"{counted(len(entries), 'submission')}, {len(batch.unchanged)} unchanged since last time"
    )
    for line in [*_summary(entries, overview), *overview.remarks, *record.remarks]:
        print(printable(line))
    print(f"For uploading: {', '.join(str(out / name) for name in uploads.files_for(students))}")
    print(f"wrote {out / 'gradebook.csv'} and {out / 'index.html'}")
    return 0
