"""Grades MPI programs on their answers and their messages. docs/grading.md is the manual.

What is asked   rubric (the TOML files), lookup (which lab's checks they mean), rules and collective
                (what labs share), model (what they all speak of)
What came in    archives, submission (a folder, archive or file), roster (a class of them)
Building it     building and headers (as it built for the student), program (also with a mend)
Running it      sandbox, watchdog, runner (one compile or one case), endings (why it did not end)
Finding causes  suspects and garbage (every lab's slips), shares, probing (which proves one)
Judging it      verdicts (a check), charges (a slip), marking (a part), grader (a submission),
                batch (a class), suite and samples (the labs' own programs)
What goes out   results (and Gradescope's JSON), feedback (text and page), gradebook,
                course (marks and uploads), destinations (where none of it may go)
"""
