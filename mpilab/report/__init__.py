"""The timing report: the labs' sections, drawn from the raw results, and a student's answers."""
