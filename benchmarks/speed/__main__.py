"""python -m benchmarks.speed [WORD...]: run the cases whose module or name holds one of the words."""

import argparse
import os
import pkgutil
import tempfile
from importlib import import_module
from pathlib import Path

from benchmarks.harness import Bench, Timing


def cell(timing: Timing | None) -> str:
    if timing is None:
        return ""
    stall = "" if timing.stall_ms is None else f", stall {timing.stall_ms:.0f} ms"
    stall += "" if timing.busy_ms is None else f" (processor {timing.busy_ms:.0f} ms)"
    memory = "" if timing.peak_mb is None else f", {timing.peak_mb:.0f} MB"
    work = "" if timing.processor_seconds is None else f", processor {timing.processor_seconds:.2f} s"
    return f"{timing.seconds:.2f} s{work}{stall}{memory}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--scales", nargs="+", type=int, default=[1, 10])
    args = parser.parse_args()
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    print("| feature | through | " + " | ".join(f"×{scale}" for scale in args.scales) + " |")
    print("|---" * (2 + len(args.scales)) + "|")
    for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
        for name, case in vars(import_module(f"benchmarks.speed.{module.name}")).items():
            if not name.startswith("time_") or not any(word in f"{module.name}.{name}" for word in args.words or [""]):
                continue
            rows: dict[tuple[str, str], dict[int, Timing]] = {}
            for scale in args.scales:
                with tempfile.TemporaryDirectory() as folder:
                    os.environ["LINGUAL_AL_HOME"] = str(Path(folder, "home"))  # nothing is cached yet
                    bench = Bench(scale, Path(folder))
                    case(bench)
                for timing in bench.timings:
                    rows.setdefault((timing.feature, timing.interface), {})[scale] = timing
            for key, by_scale in rows.items():
                print(
                    "| " + " | ".join([*key, *(cell(by_scale.get(scale)) for scale in args.scales)]) + " |", flush=True
                )


if __name__ == "__main__":
    main()
