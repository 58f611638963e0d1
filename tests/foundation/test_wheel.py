import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

from lingual_al.gui.shell.page_table import PAGES


def test_the_wheel_works_away_from_the_checkout(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path]
    subprocess.run(build, cwd=Path(__file__).parents[2], check=True)
    (wheel,) = tmp_path.glob("*.whl")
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

    front = Path(python("-c", "from lingual_al.workflows.manual import page_file; print(page_file('index'))").strip())
    assert front.is_relative_to(tmp_path)
    check_manual(front.parent)


def check_manual(site):
    """Every page of the window has its help, which the search knows, and all that a page loads is in the wheel."""
    search_index = (site / "searchindex.js").read_text(encoding="utf-8")
    for entry in PAGES.values():
        assert (site / f"{entry.topic}.html").is_file() and f'"{entry.topic}"' in search_index
    for page in site.glob("*.html"):
        loaded = re.findall(r'<(?:script|img|link)\b[^>]*?(?:src|href)="([^"?#]+)', page.read_text(encoding="utf-8"))
        assert loaded and [name for name in loaded if not (site / name).is_file()] == [], page.name
    for style in site.rglob("*.css"):
        assert not re.search(r"(url\(|@import )['\"]?(https?:)?//", style.read_text(encoding="utf-8")), style.name
