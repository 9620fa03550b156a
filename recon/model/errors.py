"""The errors a user is meant to read. Anything else that escapes is a bug."""

import errno

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class ReconError(Exception):
    """Carries a message that says what is wrong, where, and what to do about it."""

    exit_status = 2

    def _render_traceback_(self) -> list[str]:
        # IPython's hook: a notebook user needs the message, not our stack.
        return [f"{type(self).__name__}: {self}"]


class InputError(ReconError):
    """Bad input or usage. Nothing was changed."""


class ReadError(InputError):
    """A reader refuses a file. ``wants`` is the setting that might settle it."""

    def __init__(self, message: str, wants: str | None = None) -> None:
        super().__init__(message)
        self.wants = wants


class LayoutError(ReadError):
    """No format of the table has this file's ``columns``, which are listed if they have names."""

    def __init__(self, message: str, columns: str = "", wants: str | None = None) -> None:
        super().__init__(message, wants)
        self.columns = columns


class ChangedRowError(InputError):
    """A row differs from the one that the book holds under its id. ``problem`` says how."""

    def __init__(self, problem: str) -> None:
        super().__init__(problem)
        self.problem = problem

    def __str__(self) -> str:
        return f"{self.problem} If the new version is right, ingest it with --supersede."


class RefusedError(ReconError):
    """The request is well formed, but the state of the books forbids it. Nothing was changed."""

    exit_status = 3


class DamagedBookError(ReconError):
    """A stored file is missing or is not what the journal says it is."""

    exit_status = 3
