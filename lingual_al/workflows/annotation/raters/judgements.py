"""What each rater made of each pre-pausal stretch: marked, judged and not marked, or not judged yet."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from msgspec import Struct, field

from lingual_al.parsing import name_key
from lingual_al.project import marks
from lingual_al.project.folder import Project
from lingual_al.project.marks import BACKGROUND, NUCLEUS, Span

# A nucleus lies before a pause, so a mark belongs to a stretch when it ends about where the stretch does.
# Raters drag into the pause more readily than they stop short of it.
ENDS_EARLY_S = 0.35
ENDS_LATE_S = 0.75
SETTLED = "(settled)"  # stands as the rater of settlements, which are no one's own marks
PROMPTED = ("suggestion", "review")  # the origins of marks that the detector asked for
ADDED_FOR_A_MARK = "added for a mark"  # the label of a stretch that the app added to a list that was made already
_PASSED_OVER = "passed over"  # the label of a vote that follows from the rater's votes on either side


class Judgement(Struct):
    """A stretch and its votes. A vote is the rater's mark there, or else the span they judged it in.

    Students' votes are kept apart in `practice`, and count for nothing.
    """

    stretch: Span
    votes: dict[str, Span] = field(default_factory=dict)
    settlement: Span | None = None
    practice: dict[str, Span] = field(default_factory=dict)

    @property
    def all_votes(self) -> dict[str, Span]:
        """The votes that count, and the students'."""
        return self.votes | self.practice

    def marked(self, rater: str) -> bool | None:
        """Whether the rater marked a nucleus here; None if they have not judged it yet."""
        vote = self.votes.get(rater) or self.practice.get(rater)
        return vote.label == NUCLEUS if vote else None

    def own_verdict(self, rater: str) -> bool | None:
        """As `marked`, but None if the rater only passed the stretch over. They may still be asked about it."""
        vote = self.votes.get(rater) or self.practice.get(rater)
        return None if vote is None or is_passed_over(vote) else vote.label == NUCLEUS

    @property
    def nuclei(self) -> list[Span]:
        return [vote for vote in self.votes.values() if vote.label == NUCLEUS]

    @property
    def grade(self) -> float | None:
        """The grade of anticipation: the share of those who judged the stretch that marked it."""
        return len(self.nuclei) / len(self.votes) if self.votes else None

    @property
    def split(self) -> bool:
        """Whether some who judged the stretch marked it, and others did not."""
        return 0 < len(self.nuclei) < len(self.votes)

    def consensus(self, min_grade: float) -> bool | None:
        """True for a nucleus, False for background, None if unjudged or below the grade. A settlement decides."""
        if self.settlement:
            return self.settlement.label == NUCLEUS
        grade = self.grade
        if grade == 0:
            return False
        if grade is not None and grade >= min_grade:
            return True
        return None


class JudgementSheet(Struct):
    """One recording's judgements in order of time, and the marks that match no stretch."""

    judgements: list[Judgement]
    unmatched: list[Span]

    def progress(self) -> Counter[str]:
        """How many stretches each rater or student has given a verdict of their own."""
        votes = [vote for judgement in self.judgements for vote in judgement.all_votes.values()]
        return Counter(vote.rater for vote in votes if not is_passed_over(vote))

    def counted_raters(self) -> set[str]:
        """Everyone with a vote that counts."""
        return {rater for judgement in self.judgements for rater in judgement.votes}


class Stretches:
    """One recording's stretches, searchable by where they end."""

    def __init__(self, stretches: Iterable[Span]) -> None:
        self.all: list[Span] = []
        self._ends: list[float] = []
        for stretch in sorted(stretches, key=lambda stretch: (stretch.end, stretch.id)):
            if self._ends and self._ends[-1] >= stretch.end - ENDS_EARLY_S:
                self.add(stretch)
            else:  # it has no rival, which spares nearly all of them the search
                self.all.append(stretch)
                self._ends.append(stretch.end)

    def add(self, stretch: Span) -> bool:
        """Add a stretch, unless its pause has one: two raters may each have drawn it, and it must count once."""
        near = self.ending(stretch.end - ENDS_EARLY_S, stretch.end + ENDS_EARLY_S)
        if any(other.start < stretch.end and stretch.start < other.end for other in near):
            return False
        place = bisect_right(self._ends, stretch.end)
        self.all.insert(place, stretch)
        self._ends.insert(place, stretch.end)
        return True

    def ending(self, earliest: float, latest: float) -> list[Span]:
        """The stretches that end between two times, or on either."""
        return self.all[bisect_left(self._ends, earliest) : bisect_right(self._ends, latest)]

    def match(self, start: float, end: float) -> Span | None:
        """The stretch that a mark from `start` to `end` belongs to."""
        near = self.ending(end - ENDS_LATE_S, end + ENDS_EARLY_S)
        overlapping = [stretch for stretch in near if stretch.start < end and start < stretch.end]
        return min(overlapping, key=lambda stretch: abs(stretch.end - end), default=None)

    def within(self, span: Span) -> list[Span]:
        """The stretches whose ending a span takes in, allowing for edges that were moved a little afterwards."""
        return [
            stretch
            for stretch in self.ending(span.start, span.end + ENDS_EARLY_S)
            if span.start < stretch.end and (stretch.start + stretch.end) / 2 < span.end
        ]


def judge(spans: Iterable[Span]) -> JudgementSheet:
    """Tally one recording's spans, of all kinds and raters. Whatever ends in a left-out span is dropped."""
    by_kind = defaultdict(list)
    for span in spans:
        by_kind[span.kind].append(span)
    stretches = Stretches(by_kind["stretch"])
    judgements = {stretch.id: Judgement(stretch) for stretch in stretches.all}
    for judged in by_kind["judged"]:
        for stretch in stretches.within(judged):
            _ballot(judgements[stretch.id], judged).setdefault(judged.rater, judged)
    unmatched = []
    # Nuclei come last, so that one takes the place of the same rater's background mark.
    for mark in sorted(by_kind["mark"], key=lambda mark: mark.label == NUCLEUS):
        match = stretches.match(mark.start, mark.end)
        if match is None:
            unmatched.append(mark)
        elif mark.origin == "adjudication":
            judgements[match.id].settlement = mark
        else:
            _ballot(judgements[match.id], mark)[mark.rater] = mark
    for gap in by_kind["left_out"]:
        for stretch in stretches.within(gap):
            judgements.pop(stretch.id, None)
        unmatched = [mark for mark in unmatched if not gap.start < mark.end <= gap.end]
    _count_passing_over(list(judgements.values()))
    return JudgementSheet(list(judgements.values()), sorted(unmatched, key=lambda mark: mark.start))


def is_passed_over(vote: Span) -> bool:
    return vote.label == _PASSED_OVER


def passage(stretches: Sequence[Span], start: float, end: float) -> tuple[float, float]:
    """The times widened to the stretches on either side, whose votes decide about added ones in between.

    `stretches` are those that count, in order of time.
    """
    if not any(map(_was_added, stretches)):
        return start, end
    ends = [stretch.end for stretch in stretches if not _was_added(stretch)]
    earlier = ends[: bisect_left(ends, start)]
    later = ends[bisect_right(ends, end) :]
    return (earlier[-1] if earlier else 0.0), (later[0] if later else max(end, stretches[-1].end))


def _ballot(judgement: Judgement, vote: Span) -> dict[str, Span]:
    return judgement.practice if vote.student else judgement.votes


def _was_added(stretch: Span) -> bool:
    return stretch.origin == "contours" or stretch.label == ADDED_FOR_A_MARK


def _count_passing_over(judgements: list[Judgement]) -> None:
    """Whoever judged the stretches on both sides of an added one has heard that passage, and marked nothing there.

    Otherwise a stretch that was added for one rater's mark would have the top grade, 1 of 1.
    """
    listed = [judgement for judgement in judgements if not _was_added(judgement.stretch)]
    ends = [judgement.stretch.end for judgement in listed]
    for judgement in judgements:
        stretch = judgement.stretch
        if not listed or not _was_added(stretch) or not judgement.votes:
            continue
        place = bisect_left(ends, stretch.end)
        neighbours = listed[max(place - 1, 0) : place + 1]  # only one at either end of the recording
        for rater in neighbours[0].votes:
            around = [neighbour.votes[rater] for neighbour in neighbours if rater in neighbour.votes]
            # Active review picks stretches here and there, so its answers finish no passage.
            if len(around) == len(neighbours) and all(vote.origin != "review" for vote in around):
                judgement.votes.setdefault(rater, _passing_vote(stretch, around))


def _passing_vote(stretch: Span, around: list[Span]) -> Span:
    """It is as prompted, and as little blind, as the worse of the votes that it follows from."""
    model = max(around, key=lambda vote: vote.origin in PROMPTED)
    return Span(
        kind="judged",
        recording=stretch.recording,
        start=stretch.start,
        end=stretch.end,
        label=_PASSED_OVER,
        rater=model.rater,
        origin=model.origin,
        blind=all(vote.blind for vote in around),
        id=f"{stretch.id} {model.rater}",
    )


def verdicts(spans: Sequence[Span]) -> list[Span]:
    """The marks, with a background mark for each stretch that was judged and not marked, as files must say it."""
    found = [span for span in spans if span.kind == "mark"]
    for judgement in all_judgements(judge_each(spans)):
        stretch = judgement.stretch
        for vote in judgement.all_votes.values():
            if vote.kind == "judged":
                found.append(vote.edited(kind="mark", start=stretch.start, end=stretch.end, label=BACKGROUND))
    return sorted(found, key=lambda mark: (mark.start, mark.end))


def sheet(project: Project, recording: str) -> JudgementSheet:
    """The sheet of the recording with this id."""
    return judge(marks.read(project, recording))


def sheets(project: Project) -> dict[str, JudgementSheet]:
    """The sheet of every recording that has a span, by the recording's id."""
    return judge_each(marks.read(project))


def judge_each(spans: Sequence[Span]) -> dict[str, JudgementSheet]:
    """Tally the spans of several recordings, into a sheet for each recording's id."""
    return {recording: judge(its_spans) for recording, its_spans in spans_by_recording(spans).items()}


def spans_by_recording(spans: Iterable[Span]) -> dict[str, list[Span]]:
    grouped = defaultdict(list)
    for span in spans:
        grouped[span.recording].append(span)
    return dict(grouped)


def all_judgements(sheets: dict[str, JudgementSheet]) -> list[Judgement]:
    return [judgement for sheet in sheets.values() for judgement in sheet.judgements]


def raters(spans: Iterable[Span]) -> list[str]:
    """Everyone who has marked or judged something, students too, in order of name."""
    names = {span.rater for span in spans if span.kind in ("mark", "judged")}
    return sorted(names - {SETTLED}, key=name_key)
