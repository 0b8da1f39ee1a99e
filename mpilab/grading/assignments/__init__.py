"""Grades a course's own assignment from its TOML file. docs/assignments.md is the manual.

The file        schema, reading, course_files, model (what it says), writing
Building        layout (whose files, and where), builds (in the sandbox)
The reference   baseline (what it does), recorded (the same, stored), preparing (the self-check)
Answers         answers (who decides), comparing, course_commands (a generator or a checker)
Rules           figures (of one run), rules (the list), calls, overlap, shapes, trees,
                traffic, sharing
Speed-up        timing (one run), speedup (points and curve)
Marking         prepared (what it starts from), marking (one part of one submission)
For the course  drafting, from a sample, with observing (rules) and variation (answers); handing_out
"""
