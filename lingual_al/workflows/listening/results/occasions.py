"""Blocks and visits, as factors of an analysis."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from lingual_al.cues.design import Design, level_value, sort_levels
from lingual_al.cues.naming import term_name
from lingual_al.cues.results import Occasion, Summary, Weight
from lingual_al.project.sessions import Answer, Session
from lingual_al.project.settings.listening import ListeningSettings

BLOCK, VISIT = "block", "visit"
_MOST_CHANGES = 6  # that are all read; of more, only those since the first occasion


@dataclass(frozen=True)
class Occasions:
    """When a study's answers were given. A study of one block and one visit has neither factor."""

    factors: dict[str, str]  # the design's factor for BLOCK and for VISIT, if it has one
    heard: list[tuple[str, int]]  # each block and visit that has answers, in their order

    def levels(self, block: str, visit: int) -> dict[str, str]:
        levels = {BLOCK: block, VISIT: str(visit)}
        return {factor: levels[kind] for kind, factor in self.factors.items()}

    def place(self, sessions: Sequence[Session], answers: Sequence[Answer]) -> Sequence[Answer]:
        """The answers, with their occasion among their levels."""
        if not self.factors:
            return answers
        visits = {session.id: session.visit for session in sessions}
        return [
            replace(answer, levels=answer.levels | self.levels(answer.block, visits[answer.session]))
            for answer in answers
        ]

    def extend(self, cues: Design, played: Mapping[str, Sequence[int]]) -> tuple[Design, list[int]]:
        """The design of what each block `played` on each occasion, and for each of its conditions that in `cues`."""
        if not self.factors:
            return cues, list(range(len(cues)))
        conditions, seen = [], []
        origins: list[int] = []
        for block, visit in self.heard:
            levels = self.levels(block, visit)
            if levels not in seen:
                seen.append(levels)
                conditions += [cues.conditions[index] | levels for index in played[block]]
                origins += played[block]
        order = dict(cues.levels)
        for kind, factor in self.factors.items():
            present = [levels[factor] for levels in seen]
            order[factor] = tuple(sort_levels(present) if kind == VISIT else dict.fromkeys(present))
        items = [cues.items_of(index) for index in origins] if cues.items else None
        return Design(conditions, items, order, cues.ordered, list(self.factors.values())), origins


def find_occasions(
    cues: Design, settings: ListeningSettings, sessions: Sequence[Session], answers: Sequence[Answer]
) -> Occasions:
    """Blocks are a factor if several have answers, and visits if some block was answered on more than one."""
    visits = {session.id: session.visit for session in sessions}
    heard = list(dict.fromkeys((answer.block, visits[answer.session]) for answer in answers))
    blocks = block_order(settings, answers)
    heard.sort(key=lambda occasion: (occasion[1], blocks.index(occasion[0])))
    factors = {}
    if len(blocks) > 1:
        factors[BLOCK] = free_name(BLOCK, cues, settings)
    if len(heard) > len(blocks):
        factors[VISIT] = free_name(VISIT, cues, settings)
    return Occasions(factors, heard)


def cue_factors(design: Design) -> list[str]:
    """The factors that describe the sounds."""
    return [factor for factor in design.factors if factor not in design.occasions]


def occasion_kind(factor: str) -> str:
    """Whether one of a design's occasions is the BLOCK or the VISIT, whatever name was free for it."""
    return BLOCK if factor.endswith(BLOCK) else VISIT


def occasion_of(design: Design, condition: int) -> Occasion:
    return tuple(design.conditions[condition][factor] for factor in design.occasions)


def occasion_terms(design: Design) -> set[str]:
    """The names of the terms that have a block or a visit in them."""
    positions = {design.factors.index(factor) for factor in design.occasions}
    if not positions:
        return set()
    return {term_name(design, term) for term in design.regression.terms if not positions.isdisjoint(term.factors)}


def without_absent_terms(design: Design, weights: Sequence[Weight]) -> list[Weight]:
    """Not everyone has every block on every visit. The interactions that would need it are then not worth a row."""
    optional = occasion_terms(design)
    return [weight for weight in weights if weight.separable or weight.order == 1 or weight.term not in optional]


def main_changes(summary: Summary) -> list[tuple[Occasion, Occasion]]:
    """The changes that a figure or a printed table has room for, each as its later and its earlier occasion."""
    if len(summary.changes) <= _MOST_CHANGES:
        return list(summary.changes)
    first = next(iter(summary.occasions))
    return [(later, earlier) for later, earlier in summary.changes if earlier == first]


def block_order(settings: ListeningSettings, answers: Sequence[Answer]) -> list[str]:
    """The study's own order. A block that was imported or has been removed goes where its first listener had it."""
    by_session: dict[str, list[str]] = {}
    for session, block in dict.fromkeys((answer.session, answer.block) for answer in answers):
        by_session.setdefault(session, []).append(block)
    answered = {block for blocks in by_session.values() for block in blocks}
    order = [block.name for block in settings.all_blocks if block.name in answered]
    if not order and all(level_value(block) is not None for block in answered):
        return [str(block) for block in sort_levels(answered)]
    for blocks in by_session.values():
        for place, block in enumerate(blocks):
            if block not in order:
                later = [order.index(other) for other in blocks[place + 1 :] if other in order]
                order.insert(min(later, default=len(order)), block)
    return order


def free_name(name: str, cues: Design, settings: ListeningSettings) -> str:
    """A cue or a covariate of the researcher's keeps its name."""
    while name in cues.factors or name in settings.covariates:
        name = f"test_{name}"
    return name


def conditions_by_block(cues: Design, answers: Sequence[Answer]) -> dict[str, list[int]]:
    """A block lacks the conditions with a level that only other blocks played, such as another talker."""
    heard: dict[str, set[tuple[str, object]]] = {}
    for answer in answers:
        heard.setdefault(answer.block, set()).update(answer.levels.items())
    anywhere = set().union(*heard.values())
    by_block = {}
    for block, levels in heard.items():
        elsewhere = anywhere - levels
        by_block[block] = [
            index for index, condition in enumerate(cues.conditions) if elsewhere.isdisjoint(condition.items())
        ]
    return by_block
