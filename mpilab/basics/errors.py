"""Errors that the user can mend. The command prints them as one line."""


class InputError(Exception):
    status = 1


class UsageError(InputError):
    status = 2
