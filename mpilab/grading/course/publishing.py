"""Joins a class's results to the instructor's marks, and writes all that follows from them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from mpilab.basics.files import write_text
from mpilab.grading.archives import Refused
from mpilab.grading.course.changes import changes_since
from mpilab.grading.course.final import work_out
from mpilab.grading.course.marks import Marks, MarkSheet
from mpilab.grading.course.record import Record
from mpilab.grading.course.similarity import find_similar
from mpilab.grading.course.student import Student
from mpilab.grading.course.student_page import copy_documents, documents_for, student_page
from mpilab.grading.course.uploads import unknown_to_the_platform, write_uploads
from mpilab.grading.gradebook import Entry, Overview, write_gradebook
from mpilab.grading.grader import Grader
from mpilab.grading.rubric import Part, Rubric
from mpilab.grading.submission import Submission, listed, name_key
from mpilab.trace.sites import printable


def _submission(entry: Entry, rubric: Rubric) -> Submission:
    """Read anew, since a whole class's documents need not fit in memory."""
    try:
        submission = entry.student.read()
    except (Refused, OSError):  # its results say why
        return Submission()
    submission.settle(rubric.sources)
    return submission


def _programs(submission: Submission, rubric: Rubric) -> dict[str, list[str]]:
    """An assignment's program may be several files, under any names."""

    def of(part: Part) -> list[str]:
        if not part.task:
            return submission.programs_for(part.source, rubric.sources)[:1]
        own = [name for file in part.files for name in submission.matches(file)]
        provided = set(map(name_key, part.task.provided))
        every = [name for name in submission.programs if name_key(name) not in provided]
        return own if own and len(rubric.parts) > 1 else every

    return {part.source: of(part) for part in rubric.parts}


def _marked(
    entry: Entry, submission: Submission, rubric: Rubric, typed: Marks, record: Record
) -> Entry:
    notes, found = list(submission.notes), [*submission.code, *submission.others]
    if not entry.facts["refusal"] and not all(_programs(submission, rubric).values()):
        notes.append(f"found only {listed(found)}" if found else "found no file")
    documents, to_mark = {}, []
    for file in rubric.manual:
        own = documents_for(submission, file)
        documents[file], problems = copy_documents(record, entry.student, own)
        notes += problems
        if own or submission.has(file):
            to_mark.append(file)
        if own and file not in own:
            notes.append(f"there is no {file}, but there is {listed(own)}")
    final = work_out(rubric, entry.results, typed, entry.student.late, to_mark)
    return replace(entry, found=list(map(printable, notes)), copies=documents, final=final)


def _marked_before_it_was_replaced(entries: Sequence[Entry], record: Record) -> Iterator[str]:
    for entry in entries:
        for file in entry.final.manual:
            places = {f"{entry.student.place}/{copy}" for copy in entry.copies[file]}
            if places & record.replaced:
                yield f"{entry.student.label} has handed in another {file}; check its mark."


def publish(
    grader: Grader, graded: Sequence[Entry], sheet: MarkSheet, record: Record, remarks: list[str]
) -> tuple[list[Entry], Overview]:
    rubric, entries, seen = grader.runner.rubric, [], set()
    texts: dict[str, list[tuple[Student, bytes]]] = {part.source: [] for part in rubric.parts}
    try:
        for entry in graded:
            student, submission = entry.student, _submission(entry, rubric)
            typed = sheet.marks.get(student.folder, Marks())
            entries.append(entry := _marked(entry, submission, rubric, typed, record))
            write_text(record.out / entry.page, student_page(entry, rubric))
            for source, names in _programs(submission, rubric).items():
                if names and student.read not in seen:  # a group does not copy from itself
                    texts[source].append((student, b"\n".join(submission.code[n] for n in names)))
            seen.add(student.read)
        sheet.add_missing_rows()
        write_uploads(record, rubric, entries, grader.only_cases)
        similarity = find_similar(rubric, texts)
        changes, standings = changes_since(record, rubric, entries)
        remarks = [*remarks, *sheet.remarks, *_marked_before_it_was_replaced(entries, record)]
        remarks += unknown_to_the_platform([entry.student for entry in entries])
        overview = Overview(remarks, changes, similarity, grader.only_cases)
        write_gradebook(record.out, rubric, grader.seed, entries, overview, record)
        record.students |= standings
    finally:
        record.save()  # or what was written before an error would pass for edited
    return entries, overview
