"""What a run shows while it works: its progress and its warnings."""

import time
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, NoReturn

from .errors import warn

if TYPE_CHECKING:
    from tqdm import tqdm

Progress = bool | Callable[[float], object]

# A shorter run shows no bar.
BAR_DELAY_SECONDS = 1.0
BAR_FORMAT = "{percentage:3.0f}%|{bar}| {elapsed} so far, about {remaining} left"


class Listener:
    """Is called with the share that is done and with warnings, each of which it gives once."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._started = time.monotonic()
        self._bar: tqdm[NoReturn] | None = None
        self._warnings: set[str] = set()

    def __call__(self, fraction: float, warnings: Iterable[str] = ()) -> None:
        for warning in warnings:
            if warning not in self._warnings:
                self._warnings.add(warning)
                warn(warning)
        if callable(self._progress):
            self._progress(fraction)
        elif self._progress and time.monotonic() - self._started > BAR_DELAY_SECONDS:
            self._show(fraction)

    def _show(self, fraction: float) -> None:
        if self._bar is None:
            # This takes a while to import, because it looks for a notebook.
            from tqdm.auto import tqdm

            # With `disable=None`, a log file gets no bar.
            self._bar = tqdm(total=1.0, initial=fraction, bar_format=BAR_FORMAT, leave=False, disable=None)
        self._bar.update(max(0.0, fraction - self._bar.n))

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
