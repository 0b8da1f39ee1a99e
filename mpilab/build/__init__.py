"""Builds users' programs. `run`, `trace`, `time`, `draft` and `grade` all use `builder.Builder`."""
