"""The pool of worker processes, and the runner through which workflows reach it."""

import ctypes
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import chdir, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, Literal, TypeVar

from lingual_al.errors import UserError
from lingual_al.formats.text import chosen_encoding, using_encoding

T = TypeVar("T")
R = TypeVar("R")
ProgressListener = Callable[[str, int, int], None]  # label, done, total
WorkerUse = Literal["never", "when slow", "always"]

WORKERS = min(os.cpu_count() or 1, 32)
_WORTH_WORKERS_S = 1.5  # starting workers and their imports takes about half of this
_BUSY_S = 0.01  # how long a task may keep the window's thread waiting
_MOST_RESTARTS = 2  # of the pool, for one chunk
_MOST_THREADS = 4  # of one worker; more gain little
_CANCEL_CHECK_S = 0.05


class Cancelled(Exception):
    """The user cancelled the work, or newer work replaced it."""


class _WorkerPool:
    """Worker processes, which start when they are first needed."""

    def __init__(self, size: int, threads: int = 1) -> None:
        self.size = size
        self._threads = threads
        self._executor: ProcessPoolExecutor | None = None
        self._lock = threading.Lock()

    def executor(self) -> ProcessPoolExecutor:
        with self._lock:
            if self._executor is None:
                context = multiprocessing.get_context("spawn")
                self._executor = ProcessPoolExecutor(self.size, context, _start_worker, (self._threads,))
            return self._executor

    def discard(self, broken: ProcessPoolExecutor) -> None:
        with self._lock:
            # Another job may have replaced the broken executor already.
            if self._executor is broken and broken._broken:
                self._executor = None

    def end(self) -> None:
        """End the processes now, whatever they are doing."""
        if self._executor:
            for process in list(self._executor._processes.values()):
                process.kill()
            self._executor.shutdown(cancel_futures=True)


_shared_pool = _WorkerPool(WORKERS)


class Runner:
    """Runs a workflow's chunks, reports progress and stops between chunks when cancelled.

    `workers` says when chunks go to the pool: "never" for Python calls, "when slow" for the command,
    and "always" for the window, whose event loop Parselmouth would otherwise freeze.
    """

    def __init__(self, workers: WorkerUse = "never", progress: ProgressListener | None = None) -> None:
        self._workers = workers
        self._progress = progress
        self._own_pool: _WorkerPool | None = None
        self.cancelled = False
        self._rested = time.perf_counter()

    def cancel(self) -> None:
        """From any thread: make the work raise Cancelled before its next chunk."""
        self.cancelled = True

    def report(self, label: str, done: int, total: int) -> None:
        """Show progress, unless the label is empty. Raises Cancelled once cancelled."""
        if self.cancelled:
            raise Cancelled
        if self._workers == "always" and time.perf_counter() - self._rested > _BUSY_S:
            # A run of small numpy calls drops and retakes the GIL so fast that the window's thread never gets it.
            time.sleep(0.001)
            self._rested = time.perf_counter()
        if self._progress and label:
            self._progress(label, done, total)

    def track(self, items: Iterable[T], label: str) -> Iterator[T]:
        """The items themselves, for a loop that stays in this process."""
        items = list(items)
        for done, item in enumerate(items):
            self.report(label, done, len(items))
            yield item
        if self._progress and label:  # too late to cancel: the last item is done
            self._progress(label, len(items), len(items))

    def map(self, function: Callable[[T], R], items: Iterable[T], label: str = "") -> Iterator[R]:
        """Each item's result, in order. The function, items and results must be plain, picklable data."""
        items = list(items)
        results = self._results(function, items)
        try:
            for _ in self.track(items, label):
                yield next(results)
        finally:
            results.close()

    def call(self, function: Callable[..., R], *args: Any, **options: Any) -> R:
        """One chunk's result."""
        (result,) = self.map(_run, [partial(function, *args, **options)])
        return result

    @contextmanager
    def own_workers(self, most: int) -> Iterator[None]:
        """Within this block, chunks go to processes that end with it.

        This is for chunks that take long and hold much memory, as a speech model's do. They keep no other work
        waiting, a cancel does not wait for them, and their memory is given back. The processes share out the cores.
        """
        size = min(most, WORKERS)
        outer = self._own_pool
        self._own_pool = own = _WorkerPool(size, min(WORKERS // size, _MOST_THREADS))
        try:
            yield
        finally:
            self._own_pool = outer
            own.end()

    def _results(self, function: Callable[[T], R], items: list[T]) -> Generator[R, None, None]:
        waiting = deque(items)
        durations: list[float] = []
        while waiting and not self._wants_workers(durations, len(waiting)):
            started = time.perf_counter()
            result = function(waiting.popleft())
            durations.append(time.perf_counter() - started)
            yield result
        work = partial(_as_in_parent, Path.cwd(), chosen_encoding(), function)
        yield from _in_workers(work, waiting, self._own_pool or _shared_pool, self._result)

    def _result(self, future: Future[R]) -> R:
        while self._own_pool and not wait([future], _CANCEL_CHECK_S).done:
            if self.cancelled:
                raise Cancelled
        return future.result()

    def _wants_workers(self, durations: list[float], chunks_left: int) -> bool:
        """Whether the rest goes to the pool, given the seconds that each chunk has taken in this process."""
        if self._workers == "always":
            return True
        size = self._own_pool.size if self._own_pool else WORKERS
        if self._workers == "never" or size == 1 or chunks_left == 1 or not durations:
            return False
        typical = durations[1:] or durations  # the first chunk also pays for imports
        return sum(typical) / len(typical) * chunks_left > _WORTH_WORKERS_S


def _in_workers(
    function: Callable[[T], R], waiting: deque[T], pool: _WorkerPool, result_of: Callable[[Future[R]], R]
) -> Iterator[R]:
    """The waiting items' results from the pool, in order. If a worker dies, unfinished chunks go to a new pool.

    Few chunks are sent ahead, so memory stays flat and other work gets its turn in the pool.
    """
    running: deque[tuple[T, Future[R]]] = deque()
    deaths = 0
    try:
        while waiting or running:
            executor = pool.executor()
            try:
                while waiting and len(running) < 2 * pool.size:
                    future = executor.submit(function, waiting[0])  # if this fails, the item is still waiting
                    running.append((waiting.popleft(), future))
                _, oldest = running[0]
                result = result_of(oldest)
            except BrokenProcessPool:
                pool.discard(executor)
                deaths += 1
                if deaths > _MOST_RESTARTS:
                    raise UserError(
                        "A worker process keeps stopping, perhaps for lack of memory. Nothing was lost: "
                        "close other programs and try again."
                    ) from None
                waiting.extendleft(item for item, _ in reversed(running))
                running.clear()
                continue
            running.popleft()
            deaths = 0
            yield result
    finally:
        for _, future in running:
            future.cancel()


def _run(call: Callable[[], R]) -> R:
    return call()


def _as_in_parent(folder: Path, encoding: str | None, function: Callable[[T], R], item: T) -> R:
    """A worker follows neither the folder from which relative paths count, nor the encoding chosen for the work."""
    with chdir(folder), using_encoding(encoding):
        return function(item)


def _start_worker(threads: int) -> None:
    from threadpoolctl import threadpool_limits

    # The variables reach libraries not loaded yet, and threadpoolctl those that are.
    os.environ.update(OMP_NUM_THREADS=str(threads), MKL_NUM_THREADS=str(threads))
    os.environ.update(OPENBLAS_NUM_THREADS="1", VECLIB_MAXIMUM_THREADS="1")
    threadpool_limits(1)
    os.chdir(sys.prefix)  # on Windows, nobody can move or delete the folder that a process rests in
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the parent's to handle
    _lower_priority()
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _lower_priority() -> None:
    """The window and the sound come first."""
    if sys.platform == "win32":
        this_process = ctypes.c_void_p(-1)
        ctypes.windll.kernel32.SetPriorityClass(this_process, subprocess.BELOW_NORMAL_PRIORITY_CLASS)
    else:
        os.nice(5)


def _exit_with_parent() -> None:
    """A worker must not outlive an app that was killed."""
    parent = multiprocessing.parent_process()
    if parent:
        parent.join()
        os._exit(1)
