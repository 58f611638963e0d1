"""An R script that fits the exported responses with lme4, as a check that reviewers know."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import combinations, product
from pathlib import Path

from lingual_al.formats.files import replacing
from lingual_al.locations import bundled
from lingual_al.workflows.listening.results.analysis import Analysis


def write_script(path: Path, analysis: Analysis, columns: Sequence[str]) -> None:
    """`columns` are the factors' in responses.csv. The coding makes lme4's terms the app's weights."""
    design, listeners = analysis.design, analysis.fit.listeners
    coding, by_factor, slopes = [], [], []
    used = ["outcome", "participant", "item"]
    for position, (factor, column) in enumerate(zip(design.factors, columns, strict=True)):
        levels = [str(level) for level in design.levels[factor]]
        if len(levels) < 2:
            continue
        if design.ordered[factor] or len(levels) == 2:
            codes = {factor: f"steps({_string(column)}, c({', '.join(map(_string, levels))}))"}
        else:
            codes = {f"{factor}_{v}": f"dummy({_string(column)}, {_string(v)}, {len(levels)})" for v in levels[1:]}
        for name, code in codes.items():
            used.append(_identifier(name, used))
            coding.append(f"d${used[-1]} <- {code}")
        by_factor.append(used[-len(codes) :])
        if any(len(set(design.codes[summary.answers > 0, position])) > 1 for summary in listeners.values()):
            slopes += by_factor[-1]  # a factor that varies only between participants can have no slope

    terms = [*used[3:], *(f"{a}:{b}" for pair in combinations(by_factor, 2) for a, b in product(*pair))] or ["1"]
    random = [f"({' + '.join(['1', *slopes])} {'||' if slopes else '|'} participant)"] if len(listeners) > 1 else []
    random += ["(1 | item)"] if analysis.items > 1 else []
    formula = f"outcome ~ {' + '.join([*terms, *random])}"
    model = f'glmer({formula}, d, binomial, glmerControl("bobyqa"))' if random else f"glm({formula}, binomial, d)"
    template = (bundled("resources") / "analysis.R").read_text(encoding="utf-8")
    with replacing(path) as scratch:
        scratch.write_text(
            "\n".join([template, *coding, "", f"model <- {model}", "print(summary(model))", ""]), encoding="ascii"
        )


def _string(text: str) -> str:
    """An R string in ASCII, which reads the same in every locale."""
    return '"' + re.sub(r"[^ !#-\[\]-~]", lambda match: f"\\U{{{ord(match[0]):x}}}", text) + '"'


def _identifier(text: str, used: list[str]) -> str:
    plain = re.sub(r"\W", "_", unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode())
    name = plain if plain[:1].isalpha() and plain not in _R_WORDS else f"x{plain}"
    while name in used:
        name += "_"
    return name


_R_WORDS = ("if", "else", "repeat", "while", "function", "for", "in", "next", "break")
