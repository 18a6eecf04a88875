"""Runs a spec."""

import os
import sys
from concurrent.futures import Executor
from contextlib import closing

from . import _native
from .arguments import whole
from .progress import Listener, Progress
from .report import Report, unpack
from .specs import Encoder, Spec
from .split import run_split

MAX_THREADS = 1024

# On a server, Mesa's Vulkan layer for choosing the display's GPU would only print errors into the notebook.
if sys.platform == "linux" and "XDG_RUNTIME_DIR" not in os.environ:
    os.environ.setdefault("NODEVICE_SELECT", "1")


def run(
    spec: Spec, *, progress: Progress = True, threads: int | None = None, executor: Executor | None = None
) -> Report:
    """Runs a spec to its end. Other Python threads go on meanwhile, and Ctrl-C stops it.

    Args:
        spec: A dictionary, a lab's name, a link from the page, or the path of a saved spec. In a dictionary, a table
            or a shape may be a DataFrame or a file's path.
        progress: Whether a long run shows a bar, or a function that is given the share that is done, from 0 to 1.
        threads: The most threads to use. The default is one for each core. The result is the same.
        executor: Computes a comparison (the lab "compare") in pieces, by problem and seed. The result is the same.

    Raises:
        InputError: The spec cannot be used. The error's `path` names the key.
    """
    threads = None if threads is None else whole(threads, "threads", 1, MAX_THREADS)
    encoder = Encoder()
    return run_encoded(encoder.spec(spec), encoder, progress, threads, executor)


def run_encoded(
    spec: str, encoder: Encoder, progress: Progress, threads: int | None = None, executor: Executor | None = None
) -> Report:
    with closing(Listener(progress)) as listener:
        packed = _native.run(spec, threads, listener) if executor is None else run_split(spec, executor, listener)
        report = unpack(packed, list(encoder.inputs), encoder.warnings)
        listener(1.0, report.warnings[len(encoder.warnings) :])
    return report
