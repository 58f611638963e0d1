"""Builds the manual whenever the app is built or installed, so that Help works with no network."""

import shutil
import tempfile
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from sphinx.cmd.build import build_main


class ManualHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict) -> None:
        self._scratch = Path(tempfile.mkdtemp())
        if version == "editable":
            site = Path(self.root, "built_manual")
        else:
            site = self._scratch / "site"
            build_data["force_include"][str(site)] = "lingual_al/built_manual"
        sources = Path(self.root, "docs")
        if build_main(["--quiet", "--doctree-dir", str(self._scratch / "parsed"), str(sources), str(site)]):
            raise RuntimeError("The manual could not be built.")

    def finalize(self, version: str, build_data: dict, artifact_path: str) -> None:
        shutil.rmtree(self._scratch)
