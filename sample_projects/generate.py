"""Make the two synthetic sample projects again: python sample_projects/generate.py [--out FOLDER]

It needs the espeak-ng library. The committed files were made with espeak-ng 1.51.
"""

import argparse
import shutil
from pathlib import Path

import french
import german
import numpy as np
from espeak import Espeak

SEED = 2020


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path(__file__).parent, help="where the two folders are replaced")
    out = parser.parse_args().out
    espeak = Espeak()
    french.make(_emptied(out / "anticipation_nuclei"), espeak, np.random.default_rng(SEED))
    german.make(_emptied(out / "rhetorical_questions"), espeak)


def _emptied(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


if __name__ == "__main__":
    main()
