"""The failures that are explained in a sentence rather than by a traceback."""


class FcastError(Exception):
    """A failure whose message says where, what, and the mend."""

    exit_status = 1


class InputError(FcastError):
    """A bad spec, option or data file."""

    exit_status = 2


class SourceError(FcastError):
    """A source that could not be had."""

    exit_status = 3


class ModelError(FcastError):
    """A model cannot serve this history, as when a series is too short for it."""
