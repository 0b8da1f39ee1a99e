"""Runs an MPI program under the tracer, and explains and draws what it did.

running   run_traced(): a job's result, trace and findings
model     Trace, Event, Message: the facts
columns   a field of every event or message, without building them
findings  what went wrong, in the words of faults/
races     wildcards that could have matched another message, and the orders in which they do
exploring runs those orders; outcomes compares their results
patterns  broadcast, ring, reduction tree and so on
exchanges halo exchange, ping-pong, and master and workers
set_up    where set-up ends
causality chains of messages, and the tree that they make
topology  illegal messages and the tree that was used
export    findings.json, messages.csv and trace.json
page      index.html, and the figures for other pages
"""
