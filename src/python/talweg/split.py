"""A comparison on an executor: first each optimizer's tuning on each problem, then each problem's seeds."""

from concurrent.futures import Executor, Future
from queue import Empty, SimpleQueue

from . import _native
from .errors import input_error
from .progress import Listener

# On Windows, a wait without a timeout is deaf to Ctrl-C.
POLL_SECONDS = 0.2


def compute_piece(spec: str, piece: bytes) -> bytes:
    """What a worker runs. Executors send it by its name."""
    return _native.compute_piece(spec, piece)


class SplitRun:
    def __init__(self, spec: str, executor: Executor) -> None:
        self._split = _native.Split(spec)
        self._specs = self._split.specs
        self._tunings = self._split.tuning_pieces
        self._executor = executor
        # For each problem, its tunings and then its seeds.
        self._futures: list[list[Future[bytes]]] = [[] for _ in self._specs]
        self._finished: SimpleQueue[tuple[int, Future[bytes]]] = SimpleQueue()

    def _submit(self, problem: int, pieces: list[bytes]) -> None:
        for piece in pieces:
            future = self._executor.submit(compute_piece, self._specs[problem], piece)
            self._futures[problem].append(future)
            future.add_done_callback(lambda done: self._finished.put((problem, done)))

    def _outcomes(self, problem: int) -> list[bytes]:
        return [future.result() for future in self._futures[problem]]

    def finish(self, listener: Listener) -> "_native.Packed":
        problems = range(len(self._specs))
        for problem in problems:
            self._submit(problem, self._tunings)

        counts = [0 for _ in problems]
        total = len(problems) * (len(self._tunings) + self._split.seeds)
        while sum(counts) < total:
            listener(sum(counts) / total)
            try:
                problem, future = self._finished.get(timeout=POLL_SECONDS)
            except Empty:
                continue
            # A worker's error is raised here.
            future.result()
            counts[problem] += 1
            if counts[problem] == len(self._tunings):
                self._submit(problem, self._split.seed_pieces(self._outcomes(problem)))
        return self._split.report([self._outcomes(problem) for problem in problems])

    def cancel(self) -> None:
        for futures in self._futures:
            for future in futures:
                future.cancel()


def run_split(spec: str, executor: Executor, listener: Listener) -> "_native.Packed":
    # A Dask client is not an executor itself.
    if hasattr(executor, "get_executor"):
        executor = executor.get_executor()
    if isinstance(executor, type) or not hasattr(executor, "submit"):
        raise input_error("executor", f"Expected an executor of concurrent.futures, not {executor!r:.80}.")
    split_run = SplitRun(spec, executor)
    try:
        return split_run.finish(listener)
    finally:
        split_run.cancel()
