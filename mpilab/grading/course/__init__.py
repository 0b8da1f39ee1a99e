"""A class, from its download to its upload. docs/class.md is the manual.

Who handed in     download (its files), platforms and gradescope_export (whose each is), student
What was typed    sheet (a spreadsheet's CSV), marks (marks.csv), final (the sum, and lateness)
What is kept      record (our own files, and the last scores), changes (since then)
What goes out     publishing (all of it), student_page, uploads, similarity
"""
