"""Finding the manual's web pages. A wheel carries them, and a checkout builds them from docs/."""

import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

from lingual_al.errors import UserError
from lingual_al.locations import bundled


def page_file(topic: str) -> Path:
    """The web page made from docs/<topic>.md. In a checkout this may take some seconds."""
    site = bundled("built_manual")
    sources = site.with_name("docs")
    if sources.is_dir() and find_spec("sphinx"):  # only what has changed is built again
        subprocess.run([sys.executable, "-m", "sphinx", "--quiet", sources, site], capture_output=True, check=False)
    file = site / f"{topic}.html"
    if not file.is_file():
        raise UserError(f"{file}: this page of the manual is missing. Install Lingual AL again to restore it.")
    return file
