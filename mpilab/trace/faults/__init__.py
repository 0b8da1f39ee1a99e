"""Puts each kind of fault into words. findings.py gathers them.

kinds       Finding, and the kinds with their severities
hangs       deadlocks and their causes
endings     crashes, MPI's errors, and other ends; arguments explains the errors
collectives calls that the ranks did not all make alike
gaps        what the trace is missing
leftovers   messages and requests that nobody finished, and a peer of -1
observed    the observations of the recorder and the analyser, which are explained in
            signatures, buffers, memory, requests, tolerated and windows
"""
