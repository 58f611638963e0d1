"""Reading the answers as ratings: numbers, or words in an order that the user gives."""

import math
import re
from dataclasses import replace

from lingual_al.cues.scale import FEWEST_POINTS, MOST_POINTS, Scale
from lingual_al.errors import UserError
from lingual_al.parsing import name_key, read_number, tidy_name
from lingual_al.words import listed
from lingual_al.workflows.exchange.responses.answers import is_rare, label_counts
from lingual_al.workflows.exchange.responses.draft import ReadingDraft
from lingual_al.workflows.exchange.responses.reading import Reply, Topic

_CAPTIONED = re.compile(r"([+\-−]?\d+)\s*[-–=:.(\s]\s*([^\W\d].*?)\)?")  # such as "1 - surely sh"
_PERCENT = (0, 100)
_MANY_TRIALS = 300  # among so many, hardly any point of a scale goes unused
_MOST_NAMED = 12


def number_in(answer: str) -> float | None:
    """The number of an answer such as 4, 4.5 or "1 - surely sh"."""
    captioned = _CAPTIONED.fullmatch(answer)
    return read_number(captioned[1] if captioned else answer)


def read_ratings(draft: ReadingDraft, known: Scale | None) -> None:
    """Turn each answer's label into its number. `known` is the scale of the project or the export, if there is one."""
    if draft.given.response or draft.given.reference:
        option = "--response" if draft.given.response else "--reference"
        raise UserError(f"{draft.files}: the weights of ratings are towards the high end, so leave out {option}.")
    points = [tidy_name(point) for point in draft.given.scale]
    ends = _ends_given(draft, points)
    places = {} if ends else {name_key(point): float(place) for place, point in enumerate(points, 1)}
    numbers = _numbers(draft, places)
    if numbers is None:
        return
    if places:
        scale = Scale.ratings(1, len(points), low=points[0], high=points[-1])
    elif known and not ends:
        scale = known
    else:
        scale = _named(draft, _scale_of(draft, numbers, ends), numbers)
    if known and _shape(scale) != _shape(known):
        raise UserError(f"{draft.files}: the study's scale runs from {known.lowest} to {known.highest}.")
    if known and scale.labels == known.labels[::-1]:
        raise UserError(f"{draft.files}: the study's scale runs the other way, from {known.labels[1]} upwards.")
    draft.scale = known or scale
    for cell, number in numbers.items():
        try:
            draft.label_of[cell] = scale.label_of(scale.checked(int(number) if number.is_integer() else number))
        except UserError as error:
            cause = f"{error} If it means that none was given, add --timeout {cell}."
            raise draft.rows.error(draft.rows[draft.answer].among([cell]), cause) from None


def _shape(scale: Scale) -> tuple[int, int]:
    return scale.lowest, scale.highest


def _ends_given(draft: ReadingDraft, points: list[str]) -> tuple[int, int] | None:
    numbers = [read_number(point) for point in points]
    match numbers:
        case []:
            return None
        case [float(lowest), float(highest)] if lowest.is_integer() and highest.is_integer() and lowest < highest:
            return int(lowest), int(highest)
    if not FEWEST_POINTS <= len(set(map(name_key, points))) == len(points) <= MOST_POINTS:
        raise UserError(
            f"{draft.files}: a scale is its two ends as whole numbers, such as 1,7, or {FEWEST_POINTS} to "
            f"{MOST_POINTS} different answers from the lowest to the highest. It cannot be {','.join(points)}."
        )
    return None


def _numbers(draft: ReadingDraft, places: dict[str, float]) -> dict[str, float] | None:
    """Each answered cell's number, or None after asking about those that have none."""
    numbers = {}
    unread = []
    for cell, label in draft.label_of.items():
        if label is None:
            continue
        # A number that was renamed to a word keeps its value, and the word names that end.
        options = [places.get(name_key(name)) if places else number_in(name) for name in (label, cell)]
        number = next((option for option in options if option is not None), None)
        if number is None:
            unread.append(cell)
        else:
            numbers[cell] = number
    if not unread:
        return numbers
    place = draft.rows.place(draft.rows[draft.answer].among(unread))
    if numbers:
        text = f"the answer “{unread[0][:40]}” is not on the scale. Does it mean that none was given?"
        option = f'If so, add --timeout "{unread[0][:40]}". Otherwise correct it, or add --rename.'
        replies = [Reply("It is a time-out", replace(draft.given, timeouts=(*draft.given.timeouts, unread[0])))]
        draft.ask(Topic.TIMEOUTS, text, option, replies, place)
    else:
        text = f"the ratings are the words {listed(unread, _MOST_NAMED)}. List them as the scale, from the lowest up."
        draft.ask(Topic.KIND, text, "That is --scale A,B,C.", [])
    return None


def _scale_of(draft: ReadingDraft, numbers: dict[str, float], ends: tuple[int, int] | None) -> Scale:
    values = sorted(set(numbers.values()))
    lowest, highest = ends or _likely_ends(values)
    if not ends:
        _ask_about_codes(draft, numbers, values)
    if not all(value.is_integer() for value in values) or highest - lowest >= MOST_POINTS:
        return Scale.slider(lowest, highest)
    if highest - lowest + 1 < FEWEST_POINTS:
        raise UserError(
            f"{draft.files}: the answers are only {listed([f'{value:g}' for value in values])}, too few for a scale. "
            "Leave out --ratings, or give the scale's ends, as in --scale 1,5."
        )
    return Scale.ratings(lowest, highest)


def _likely_ends(values: list[float]) -> tuple[int, int]:
    """Listeners may have avoided the ends, and later ones must fit on the same scale."""
    lowest, highest = math.floor(values[0]), math.ceil(values[-1])
    if lowest > 1 and highest <= MOST_POINTS:
        return 1, highest
    if _PERCENT[0] <= lowest and _PERCENT[1] / 2 < highest <= _PERCENT[1]:
        return _PERCENT
    return lowest, highest


def _ask_about_codes(draft: ReadingDraft, numbers: dict[str, float], values: list[float]) -> None:
    """A code for no answer, such as 99 or -1, would be read as the most extreme rating of all."""
    if len(values) <= FEWEST_POINTS:
        return
    counts = label_counts(draft)
    zeros = sum(counts[draft.label_of[cell] or ""] for cell, number in numbers.items() if number == 0)
    widest_gap = 1.5 if len(draft.rows) >= _MANY_TRIALS else 3  # in steps of the scale
    is_rare_zero = values[:2] == [0, 1] and values[-1] <= MOST_POINTS and is_rare(zeros, counts)
    if _stands_apart(values[-1], values[:-1], widest_gap):
        code = values[-1]
    elif (
        _stands_apart(values[0], values[1:], widest_gap)
        or (values[0] < 0 <= values[1] and values[-1] > 2)
        or is_rare_zero
    ):
        code = values[0]
    else:
        return
    cells = [cell for cell, number in numbers.items() if number == code]
    ends = tuple(map(str, _likely_ends(values)))
    replies = [
        Reply("A time-out", replace(draft.given, timeouts=(*draft.given.timeouts, *cells))),
        Reply("A rating", replace(draft.given, scale=ends)),
    ]
    text = f"is {cells[0]} a rating, or does it mean that none was given?"
    option = f"Add --timeout {cells[0]} if it means none, or else give the ends, as in --scale {','.join(ends)}."
    draft.ask(Topic.TIMEOUTS, text, option, replies, draft.rows.place(draft.rows[draft.answer].among(cells)))


def _stands_apart(value: float, others: list[float], widest_gap: float) -> bool:
    gap = min(abs(value - others[0]), abs(value - others[-1]))
    step = (others[-1] - others[0]) / (len(others) - 1)
    return gap > widest_gap * step and 3 * gap >= others[-1] - others[0]


def _named(draft: ReadingDraft, scale: Scale, numbers: dict[str, float]) -> Scale:
    """The scale with the words that the files, or a renaming, give its ends."""
    words = {}
    for cell, number in numbers.items():
        label = draft.label_of[cell] or ""
        if read_number(label) is None:
            captioned = _CAPTIONED.fullmatch(label)
            words[number] = captioned[2] if captioned else label
    high, low = scale.labels
    return replace(scale, labels=(words.get(scale.highest, high), words.get(scale.lowest, low)))
