"""The edits of marks and other spans. Each is stored at once, and can be undone."""

from itertools import groupby

from lingual_al.errors import UserError
from lingual_al.parsing import as_known
from lingual_al.project import marks
from lingual_al.project.marks import BACKGROUND, LANDMARKS, NUCLEUS, Change, Span, SpanKind
from lingual_al.workflows.annotation.editor import outcomes, rows
from lingual_al.workflows.annotation.editor.model import Editor
from lingual_al.workflows.annotation.editor.rows import spans_of
from lingual_al.workflows.annotation.editor.steps import EditStep, change_spans, remove_marks
from lingual_al.workflows.annotation.raters.judgements import ENDS_LATE_S, Stretches
from lingual_al.workflows.annotation.recordings.speakers import speakers

SHORTEST = 0.01  # seconds: one frame of the contours
ACCENT, FINAL_WORD = LANDMARKS

# By the label that the span is stored with.
_TAG_STEPS = {NUCLEUS: EditStep.TAG_NUCLEUS, BACKGROUND: EditStep.TAG_BACKGROUND}
_CHANGE_STEPS = {NUCLEUS: EditStep.CHANGE_TO_NUCLEUS, BACKGROUND: EditStep.CHANGE_TO_BACKGROUND}
_LANDMARK_STEPS = {ACCENT: EditStep.MARK_ACCENT, FINAL_WORD: EditStep.MARK_FINAL_WORD}
REPAIR_STEPS = {"up": EditStep.OCTAVE_UP, "down": EditStep.OCTAVE_DOWN, "unvoice": EditStep.UNVOICE}


class NothingToEdit(UserError):
    """The key was pressed too early. A hint is enough: no dialog should break the rater's rhythm."""


class NameWanted(UserError):
    """A judgement needs to be someone's. Once the rater has given a name, the edit can be made."""


def undo(editor: Editor) -> outcomes.StepUndone:
    step = editor.history.undo()
    assert isinstance(step, EditStep)
    return outcomes.StepUndone(step)


def redo(editor: Editor) -> outcomes.StepRedone:
    step = editor.history.redo()
    assert isinstance(step, EditStep)
    return outcomes.StepRedone(step)


def selection(editor: Editor) -> tuple[float, float]:
    """The selection's start and end. Raises NothingToEdit if there is only a cursor."""
    start, end = editor.timeline.selection
    if end - start < SHORTEST:
        raise NothingToEdit("Select something first: drag over the contour, or press N for the next stretch.")
    return start, end


def tag(editor: Editor, label: str, type_: str | None = None) -> None:
    """Mark the selection. A rater has one verdict on a stretch, so an earlier mark of theirs there is changed."""
    start, end = selection(editor)
    earlier = _earlier_marks(editor, start, end)
    offered = editor.picked and editor.active in (rows.RISES, rows.SUGGESTIONS)
    keeps_edges = offered or (editor.picked and editor.active in (editor.annotations.own, rows.STRETCHES))
    if not earlier:
        placed = [Span("mark", editor.recording.id, start, end, rater=named_rater(editor))]
    elif keeps_edges:
        placed = earlier
    else:
        placed = [earlier[0].edited(start=start, end=end), *earlier[1:]]
    tagged = [_labelled(mark, label, type_, _prompted(editor)) for mark in placed]
    if tagged != earlier:
        # A rise before a short silence joins the list with its first verdict, which would otherwise count nowhere.
        unlisted = offered and editor.annotations.stretch_of(start, end) is None
        stretches = [_span(editor, "stretch")] if unlisted else []
        steps = _CHANGE_STEPS if any(mark.label != label for mark in earlier) else _TAG_STEPS
        retypes = any(mark.label == label and mark.type and type_ not in (None, mark.type) for mark in earlier)
        change_spans(editor, EditStep.SET_TYPE if retypes else steps[label], put=[*stretches, *tagged])
    editor.pick_span(tagged[0])


def set_type(editor: Editor, mark: Span, type_: str) -> None:
    current = editor.annotations.spans.get(mark.id)
    if current and current.type != type_:
        change_spans(editor, EditStep.SET_TYPE, put=[current.edited(type=type_)])


def set_note(editor: Editor, mark: Span, note: str) -> None:
    current = editor.annotations.spans.get(mark.id)
    if current and current.note != note:
        change_spans(editor, EditStep.SET_NOTE, put=[current.edited(note=note)])


def move(editor: Editor, span: Span, start: float, end: float) -> None:
    """Give a span new edges. Edges that would leave nothing of it are not taken."""
    if end - start >= SHORTEST and (start, end) != (span.start, span.end):
        span = span.edited(start=start, end=end)
        if span.kind == "stretch" and _rivals(editor, span):
            editor.pick_span(editor.annotations.spans[span.id])
            raise NothingToEdit("That pause has a stretch already.")
        change_spans(editor, EditStep.MOVE_EDGE, put=[span])
    editor.pick_span(span)


def nudge(editor: Editor, start_steps: int = 0, end_steps: int = 0) -> None:
    """Move the edges of the selection, and of the rater's mark if one is picked, by steps of the timeline."""
    timeline = editor.timeline
    start, end = timeline.selection
    start = timeline.clamp(start + start_steps * timeline.step)
    end = timeline.clamp(end + end_steps * timeline.step)
    if editor.mark:
        move(editor, editor.mark, start, end)
    else:
        editor.select(start, end)


def delete(editor: Editor) -> outcomes.PickedSpanDeleted | outcomes.MarksDeleted:
    """Delete the picked span, or else the rater's marks that lie within the selection."""
    if editor.picked:
        span = editor.editable(editor.picked)
        if not span:
            raise NothingToEdit("Only your own marks, stretches, speakers and repairs can be deleted.")
        if span.kind == "stretch":  # N leaves one picked, and elsewhere Backspace takes back an answer
            raise NothingToEdit("All raters judge this stretch. Shift+Del takes it off their list.")
        change_spans(editor, EditStep.DELETE, remove=[span])
        return outcomes.PickedSpanDeleted(span)
    start, end = selection(editor)
    inside = [mark for mark in _own_marks(editor, start, end) if start <= mark.start and mark.end <= end]
    if not inside:
        raise NothingToEdit("Click the mark that you want to delete.")
    change_spans(editor, EditStep.DELETE, remove=inside)
    return outcomes.MarksDeleted(len(inside))


def add_stretch(editor: Editor) -> None:
    """Put the selection on the list of stretches. If its pause has a stretch, that one takes the new edges."""
    stretch = _span(editor, "stretch")
    earlier = _rivals(editor, stretch)
    if earlier:
        stretch = earlier[0].edited(start=stretch.start, end=stretch.end)
    change_spans(editor, EditStep.ADD_STRETCH, put=[stretch], remove=earlier[1:])
    editor.pick_span(stretch)


def remove_stretch(editor: Editor) -> outcomes.StretchRemoved:
    """Take the stretch at the selection off the list that all raters judge."""
    stretch = editor.annotations.stretch_of(*selection(editor))
    if not stretch or not stretch.span:
        raise NothingToEdit("Click the stretch that you want to take off the list.")
    change_spans(editor, EditStep.REMOVE_STRETCH, remove=[stretch.span])
    return outcomes.StretchRemoved()


def judge_rest(editor: Editor) -> outcomes.SelectionJudged:
    """Record that the rater has judged every stretch in the selection: those without a mark are background."""
    span = _span(editor, "judged").edited(rater=named_rater(editor))
    stretches = _stretches_in(editor, span)
    if _prompted(editor):
        span = span.edited(origin="suggestion")
    change_spans(editor, EditStep.JUDGE_SELECTION, put=_by_blindness(editor, span, stretches))
    return outcomes.SelectionJudged(len(stretches))


def withdraw(editor: Editor) -> outcomes.JudgementWithdrawn:
    """Make the stretches in the selection not judged again, by this rater."""
    stretches = _stretches_in(editor, _span(editor, "judged"))
    start = stretches[0].start
    end = stretches[-1].end
    chosen = set(stretches)
    nearby = Stretches(_listed_stretches(editor, start - ENDS_LATE_S, end + ENDS_LATE_S))
    own = [mark for mark in _own_marks(editor, start, end) if nearby.match(mark.start, mark.end) in chosen]
    remove = []
    parts_before = []
    parts_after = []
    for judged in editor.annotations.of_kind("judged"):
        overlaps = judged.start < end and start < judged.end
        if judged.rater != editor.annotations.rater or not overlaps:
            continue
        # What the span says of the stretches on either side must stand.
        if judged.start < start:
            parts_before.append(judged.edited(end=start))
        else:
            remove.append(judged)
        if end < judged.end:
            parts_after.append(judged.edited(start=end, id=marks.new_id()))
    if not own and not remove and not parts_before:
        raise NothingToEdit("You have not judged anything here.")
    # A judged stretch without its mark would count as background, so the judged spans go first.
    remove_marks(editor, EditStep.WITHDRAW, own, first=Change(parts_before + parts_after, remove))
    return outcomes.JudgementWithdrawn(len(stretches), marks=len(own))


def repair(editor: Editor, kind: str) -> None:
    """Repair f0 in the selection. `kind` is a key of REPAIR_STEPS."""
    change_spans(editor, REPAIR_STEPS[kind], put=[_span(editor, "repair", kind)])


def give_to_speaker(editor: Editor, name: str) -> None:
    """Record that someone other than the recording's speaker speaks in the selection."""
    name = as_known(name, speakers(editor.annotations.project))
    if not name:
        raise UserError("Type a name first.")
    change_spans(editor, EditStep.GIVE_TO_SPEAKER, put=[_span(editor, "speaker", name)])


def leave_out(editor: Editor) -> None:
    """Keep the selection out of grades, agreement and training."""
    change_spans(editor, EditStep.LEAVE_OUT, put=[_span(editor, "left_out")])


def mark_landmark(editor: Editor, label: str) -> None:
    """Make the selection the recording's accented syllable or final word, in place of the earlier one."""
    start, end = selection(editor)
    change_spans(editor, _LANDMARK_STEPS[label], put=[marks.landmark(editor.recording.id, label, start, end)])


def _earlier_marks(editor: Editor, start: float, end: float) -> list[Span]:
    """The rater's marks that a new verdict between these times replaces."""
    if editor.mark:
        return [editor.mark]
    stretch = editor.annotations.stretch_of(start, end)
    if stretch:
        return spans_of(editor.annotations.marks_on(stretch))
    return [mark for mark in _own_marks(editor, start, end) if (mark.start, mark.end) == (start, end)]


def _by_blindness(editor: Editor, judged: Span, stretches: list[Span]) -> list[Span]:
    """The judged span in parts, so that the stretches where nothing was shown are still judged blind."""
    blindness = editor.blindness
    if not blindness.has_seen_some(judged.start, judged.end) or blindness.has_seen_all(judged.start, judged.end):
        return [judged]
    parts = []
    for seen, grouped in groupby(stretches, key=lambda stretch: blindness.has_seen_some(stretch.start, stretch.end)):
        run = list(grouped)
        parts.append(judged.edited(start=run[0].start, end=run[-1].end, blind=not seen, id=marks.new_id()))
    return parts


def _prompted(editor: Editor) -> bool:
    """Whether the detector had a say. With suggestions in view, the lack of one sways a verdict as much as one does."""
    if editor.row(rows.SUGGESTIONS):
        return True
    start, end = editor.timeline.selection
    return any(start < error_end and error_start < end for error_start, error_end in editor.contested)


def named_rater(editor: Editor) -> str:
    """Raises NameWanted if the rater has not said who they are."""
    if not editor.annotations.rater:
        raise NameWanted("Say who you are first.")
    return editor.annotations.rater


def _labelled(mark: Span, label: str, type_: str | None, prompted: bool) -> Span:
    if label != mark.label:
        if prompted:
            mark = mark.edited(origin="suggestion", blind=False)
        elif mark.origin in ("ear", "import"):  # this verdict was reached on the contours
            mark = mark.edited(origin="contours")
    if label == NUCLEUS:
        return mark.edited(label=label, type=type_ or mark.type)
    return mark.edited(label=label, type="")


def _span(editor: Editor, kind: SpanKind, label: str = "") -> Span:
    start, end = selection(editor)
    return Span(kind, editor.recording.id, start, end, label)


def _own_marks(editor: Editor, start: float, end: float) -> list[Span]:
    return spans_of(editor.row(editor.annotations.own).between(start, end))


def _listed_stretches(editor: Editor, start: float, end: float) -> list[Span]:
    return spans_of(editor.row(rows.STRETCHES).between(start, end))


def _stretches_in(editor: Editor, span: Span) -> list[Span]:
    found = Stretches(_listed_stretches(editor, span.start, span.end)).within(span)
    if not found:
        raise NothingToEdit("No stretch ends in the selection.")
    return found


def _rivals(editor: Editor, stretch: Span) -> list[Span]:
    """The other stretches that lie before the same pause."""
    near = _listed_stretches(editor, stretch.start, stretch.end)
    return [other for other in near if other.id != stretch.id and not Stretches([other]).add(stretch)]
