"""Times programs, and keeps and draws the results.

What to run   experiments (a report's), sweep (those of mpilab time), workloads (their inputs)
Running it    engine (every timed run), collecting, inside and tracing (a report's values)
What is kept  results (a report's), samples and graphs (those of mpilab time)
Any program   any_program (its runs), scaling and scaling_graph (what follows from them)
load          notices a busy machine
benchmarking  a program beside its peer
"""
