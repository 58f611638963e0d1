"""Evaluating the seven prosodic methods in the window on 240 marks, side by side with another version.

python -m benchmarks.detector_against_release CHECKOUT [ROUNDS]

Each version runs this file in a process of its own, with its own package and its own `benchmarks`, so nothing at the
top of this file may import either. Both start with an empty cache, and no speech model.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

HERE = Path(__file__).resolve().parents[1]


def evaluate_in_window(folder: Path) -> dict[str, Any]:
    """Open the Detector page, let it settle and press Evaluate. Gives the times until all is drawn, and the results."""
    import msgspec
    import psutil

    from benchmarks.harness import Bench
    from benchmarks.speed.detector import _table

    def processor_seconds() -> float:
        process = psutil.Process()
        return sum(sum(each.cpu_times()[:2]) for each in [process, *process.children(recursive=True)])

    bench = Bench(1, folder)
    bench.command("", "new", folder / "study")
    bench.command("", "import", folder / "study", _table(bench))
    bench.command("", "train", folder / "study", "--out", folder / "model.json")  # measures the contours
    with bench.open_window(folder / "study", "raters") as window:
        at_start = processor_seconds()
        bench.window("", window, lambda: window.page.context.go("detector"))
        at_press = processor_seconds()
        bench.window("", window, next(each.run for each in window.page.action_table() if each.text == "Evaluate"))
        at_end = processor_seconds()
        opening, evaluating = bench.timings[-2:]
        return {
            "measures": {
                "seconds after Evaluate": evaluating.seconds,
                "processor seconds after Evaluate": at_end - at_press,
                "seconds, with all that opening the page starts": opening.seconds + evaluating.seconds,
                "processor seconds, with all that opening the page starts": at_end - at_start,
                "longest stall in ms": evaluating.stall_ms,
            },
            "results": msgspec.to_builtins(window.page.overview.results),
        }


def run_version(checkout: Path) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        settings = {"PYTHONPATH": str(checkout), "LINGUAL_AL_HOME": f"{folder}/home", "QT_QPA_PLATFORM": "offscreen"}
        command = [sys.executable, "-P", __file__, "--in", folder]
        output = subprocess.check_output(command, cwd=checkout, env=os.environ | settings)
    return json.loads(output)


def figures(result: dict[str, Any]) -> np.ndarray:
    """Every held-out probability, rate, AUC, interval and point of the ROC and learning curves, in one row."""
    parts = [result["probability"], result["learning_curve"] or []]
    for scores in (result["by_speaker"], result["five_fold"]):
        parts += [scores[name] for name in ("balanced_accuracy", "tpr", "fpr", "auc", "repeats", "roc")]
        parts += scores["intervals"].values()
    return np.concatenate([np.ravel(part) for part in parts])


def main(checkout: Path, rounds: int) -> None:
    pairs = [(run_version(checkout), run_version(HERE)) for _ in range(rounds)]
    for measure in pairs[0][0]["measures"]:
        theirs, ours = np.median([[run["measures"][measure] for run in pair] for pair in pairs], axis=0)
        print(f"{measure}, median of {rounds}: {checkout} {theirs:.2f}, this one {ours:.2f}, ratio {theirs / ours:.2f}")
    theirs, ours = (run["results"] for run in pairs[0])
    for method, result in theirs.items():
        difference = np.abs(figures(result) - figures(ours[method])).max()
        print(f"{method}: the results differ by at most {difference:.2g}")


if __name__ == "__main__":
    if sys.argv[1] == "--in":
        print(json.dumps(evaluate_in_window(Path(sys.argv[2]))))
    else:
        main(Path(sys.argv[1]).resolve(), int(sys.argv[2]) if len(sys.argv) > 2 else 3)
