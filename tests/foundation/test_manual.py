import re
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = {page.name: page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}


def examples(page):
    return re.findall(
        r"^```(console|python)\n(.*?)^```", PAGES[page].read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL
    )


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)])
def test_the_examples_run_in_order(page, command, tmp_path, monkeypatch, request):
    if any("--download" in text for _, text in examples(page)):
        request.getfixturevalue("downloaded_model")
    monkeypatch.chdir(tmp_path)
    names = {}
    for kind, text in examples(page):
        if kind == "python":
            exec(compile(text, page, "exec"), names)
            continue
        for line in re.findall(r"^\$ (.*)", text.replace("\\\n", ""), re.MULTILINE):
            program, *words = shlex.split(line, comments=True)
            args = [arg for word in words for arg in (sorted(Path().glob(word)) if "*" in word else [word])]
            done = command(*args)
            assert (program, done.status) == ("lingual-al", 0), f"{line}: {done.err}"


@pytest.mark.parametrize("page", PAGES)
def test_links_and_pictures_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", PAGES[page].read_text(encoding="utf-8")):
        file = PAGES[page].parent / target if target else PAGES[page]
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w\- ]", "", h.lower()).replace(" ", "-") for h in headings], target
