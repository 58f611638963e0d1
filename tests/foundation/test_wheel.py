import os
import subprocess
import sys
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder


def test_the_wheel_works_away_from_the_checkout(tmp_path):
    (wheel,) = WheelBuilder(str(Path(__file__).parents[2])).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site")
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}

    def python(*args):
        return subprocess.check_output([sys.executable, *args], cwd=tmp_path, env=environment, text=True)

    assert python("-c", "from lingual_al.locations import bundled; print(bundled('resources'))").startswith(
        str(tmp_path)
    )
    python("-m", "lingual_al", "new", "mine", "--sample", "rhetorical_questions")
    python("-m", "lingual_al", "report", "mine", "--out", "report.html")
    assert len(list(tmp_path.glob("mine/stimuli/*.flac"))) == 256
    assert "synthetic" in (tmp_path / "report.html").read_text(encoding="utf-8")
