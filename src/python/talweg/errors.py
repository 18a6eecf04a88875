"""Errors and warnings."""

import inspect
import warnings


class TalwegError(Exception):
    """A run has failed, as when the spec insists on a GPU that is not there."""


class InputError(TalwegError, ValueError):
    """Input that cannot be used. `path` is the key at fault, such as `runs.0.lr`, or empty."""

    def __init__(self, description: str, path: str = "") -> None:
        super().__init__(description)
        self.path = path


class TalwegWarning(UserWarning):
    """Something was guessed or left out, or a result needs care. It is also in `Report.warnings`."""


def input_error(path: str, message: str) -> InputError:
    return InputError(f"{path}: {message}" if path else message, path)


def warn(message: str) -> None:
    """Points the warning at the nearest caller outside the package."""
    level = 1
    frame = inspect.currentframe()
    while frame and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
        level += 1
    warnings.warn(message, TalwegWarning, stacklevel=level)
