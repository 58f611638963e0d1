"""Keeping a participant's visits together, when one copy has a visit that the other has not seen."""

from collections.abc import Collection, Iterable, Sequence

from msgspec.structs import replace

from lingual_al.parsing import name_key
from lingual_al.project.digests import salted
from lingual_al.project.sessions import Session
from lingual_al.project.tombstones import Tombstone, covers_session


def erased_visits(held: Sequence[Session], erased: Collection[Tombstone]) -> set[Tombstone]:
    """Tombstones for the other visits that one copy holds of people who have been erased in either."""
    more = set()
    for visits in _returning_people(held):
        stones = [stone for stone in erased if any(covers_session([stone], visit.id) for visit in visits)]
        for visit in visits:
            if stones and not covers_session(stones, visit.id):
                stone = min(stones)
                more.add(stone._replace(session_digest=salted(stone.salt, visit.id)))
    return more


def with_shared_corrections(merged: dict[str, Session], copies: Iterable[Sequence[Session]]) -> dict[str, Session]:
    """A correction in one copy also reaches the visits that were run in the other under the old details."""
    merged = dict(merged)
    for held in copies:
        for visits in _returning_people(held):
            corrected = [visit for visit in visits if merged[visit.id].correction_revision > visit.correction_revision]
            if not corrected:
                continue
            before, after = corrected[0], merged[corrected[0].id]
            changed = dict(after.fields.items() - before.fields.items())
            for visit in visits:
                if visit not in corrected:
                    merged[visit.id] = replace(
                        merged[visit.id],
                        participant=after.participant,
                        fields=visit.fields | changed,
                        correction_revision=max(after.correction_revision, visit.correction_revision + 1),
                    )
    return merged


def _returning_people(held: Sequence[Session]) -> list[list[Session]]:
    """The sessions of each person who has had more than one visit."""
    people: dict[tuple[str, bool], list[Session]] = {}
    for session in held:
        people.setdefault((name_key(session.participant), session.of_participant), []).append(session)
    return [visits for visits in people.values() if len({visit.visit for visit in visits}) > 1]
