"""What the speed cases share.

A case is a function named `time_*` in benchmarks/speed/. It takes a Bench, builds an input of `bench.scale` times
the usual size in `bench.folder`, and times it with `bench.python`, `bench.command` and `bench.window`.
"""

import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any


@dataclass
class Timing:
    feature: str
    interface: str
    scale: int
    seconds: float
    stall_ms: float | None = None
    peak_mb: float | None = None
    busy_ms: float | None = None  # the most processor time that the window's thread took in one go
    processor_seconds: float | None = None  # other programs on a busy machine hardly change this


def processor_time() -> float:
    """The seconds that this process and all those it started have worked so far."""
    import psutil

    this = psutil.Process()
    seconds = 0.0
    for process in [this, *this.children(recursive=True)]:
        with suppress(psutil.Error):
            times = process.cpu_times()
            seconds += times.user + times.system + times.children_user + times.children_system
    return seconds


@cache
def application() -> Any:
    from PySide6.QtWidgets import QApplication

    from lingual_al.gui.shell.app import prepare

    app = QApplication([])
    prepare(app)
    return app


@dataclass
class Bench:
    scale: int
    folder: Path
    timings: list[Timing] = field(default_factory=list)

    @contextmanager
    def counting_processor_time(self) -> Iterator[None]:
        """Add the processor time to the timing that is taken in this block."""
        started = processor_time()
        own_started = time.process_time()
        yield
        timing = self.timings[-1]
        timing.processor_seconds = processor_time() - started
        if timing.interface == "command":  # this process only watched
            timing.processor_seconds -= time.process_time() - own_started

    def python(self, feature: str, call: Callable[[], Any]) -> Any:
        started = time.perf_counter()
        result = call()
        self.timings.append(Timing(feature, "Python", self.scale, time.perf_counter() - started))
        return result

    def command(self, feature: str, *args: object) -> None:
        """Time `lingual-al ARGS` in a new process, with the peak memory of it and its workers."""
        import psutil

        started, peak = time.perf_counter(), 0
        with (self.folder / "output.txt").open("w+") as output:
            process = psutil.Popen([sys.executable, "-m", "lingual_al", *map(str, args)], stdout=output, stderr=output)
            while process.poll() is None:
                try:
                    peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(True)]))
                except psutil.Error:
                    continue
                time.sleep(0.03)
            if process.returncode:
                output.seek(0)
                raise subprocess.SubprocessError(output.read())
        self.timings.append(Timing(feature, "command", self.scale, time.perf_counter() - started, peak_mb=peak / 1e6))

    @contextmanager
    def open_window(self, project: Path | None = None, page: str = "") -> Iterator[Any]:
        """The real window at 1366×768, ready for use on a closed project's folder."""
        from PySide6.QtCore import QEvent

        from lingual_al.gui.shell.window import MainWindow

        app = application()
        window = MainWindow()
        window.tasks.failed.connect(lambda error: print(f"failed: {error!r}", file=sys.stderr))
        window.resize(1366, 740)
        window.show()
        watch(window, window.preload)
        if project:
            watch(window, lambda: window.open_project(project, page))
        try:
            yield window
        finally:
            window.close()
            window.deleteLater()
            app.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def window(
        self, feature: str, window: Any, act: Callable[[], object], until: Callable[[], bool] = lambda: True
    ) -> None:
        seconds, stall, busy = watch(window, act, until)
        self.timings.append(Timing(feature, "window", self.scale, seconds, stall * 1000, busy_ms=busy * 1000))


def watch(
    window: Any, act: Callable[[], object], until: Callable[[], bool] = lambda: True
) -> tuple[float, float, float]:
    """Seconds from `act` until its work is done and drawn, and the longest gap in the event loop meanwhile.

    The gap is given by the clock, and then in this thread's processor time.
    """
    from PySide6.QtCore import QEventLoop, Qt, QTimer

    loop, timer = QEventLoop(), QTimer(interval=4, timerType=Qt.TimerType.PreciseTimer)
    ticks = [time.perf_counter()]
    worked = [time.thread_time()]
    finished = 0

    def tick() -> None:
        nonlocal finished
        ticks.append(time.perf_counter())
        worked.append(time.thread_time())
        finished = finished + 1 if window.tasks.idle and until() else 0
        if finished > 2 or ticks[-1] - ticks[0] > 600:  # the extra ticks take in the last paint
            loop.quit()

    timer.timeout.connect(tick)
    timer.start()
    act()
    loop.exec()
    timer.stop()
    stall, busy = (max(after - before for before, after in pairwise(times)) for times in (ticks, worked))
    return ticks[-1] - ticks[0], stall, busy
