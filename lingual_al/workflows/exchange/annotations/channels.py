"""A transcript that names the channel it was made of, as the `transcribe` command's does for a booth recording.

Each channel's file calls its tier `words`, so here the channel says which tier is meant, and not the name.
"""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from lingual_al.formats.tiers import Tier, channel_heard, machine_made_name, unused_name
from lingual_al.project import marks
from lingual_al.project.folder import Project
from lingual_al.project.marks import Change
from lingual_al.project.recordings import Recording
from lingual_al.project.tiers import originals
from lingual_al.project.tiers.originals import HeadedOriginal, ImportedTier
from lingual_al.workflows.annotation.transcript import is_named_words


class ChannelTranscript(NamedTuple):
    tiers: list[Tier]  # all of the file's, with the transcript under its name in the project
    name: str
    channel: int
    others: set[str]  # the ids of the other channels' transcripts, which this file must leave alone


def channel_transcript(project: Project, recording: Recording, tiers: Sequence[Tier]) -> ChannelTranscript | None:
    """Where the file's transcript belongs, or None if it names no channel."""
    heard = next(filter(None, (channel_heard(tier.name) for tier in tiers)), None)
    if heard is None:
        return None
    given_name, channel = heard
    standing = originals.headed(project, recording.id)
    transcripts = list(filter(_is_transcript, standing))
    own = [old for old in transcripts if old.heading.channel == channel]
    if channel == recording.channel:  # a tier of no channel is the analysed one's
        own += [old for old in transcripts if old.heading.channel is None]
    if own:
        name = own[0].heading.label
    else:
        # An original's id is made of its content, so under another's name this one would be taken for that one.
        stored = [old.original for old in standing] + originals.withdrawn_tiers(project, recording.id)
        taken = [old.heading.label for old in standing] + [old.tier.name for old in stored]
        name = unused_name(given_name, taken + [tier.name for tier in tiers if tier.name != given_name])
    renamed = {given_name: name, machine_made_name(given_name, channel): machine_made_name(name)}
    return ChannelTranscript(
        [replace(tier, name=renamed.get(tier.name, tier.name)) for tier in tiers],
        name,
        channel,
        others={old.heading.id for old in transcripts if old not in own},
    )


def give_channel(project: Project, transcript: ChannelTranscript, stored: Sequence[ImportedTier]) -> None:
    """Note the channel in the heading of the transcript, which is among these tiers that were just stored."""
    for imported in stored:
        if imported.tier.name == transcript.name:
            headings = [each for each in originals.headings(project, imported.recording) if each.target == imported.id]
            changed = [each.edited(channel=transcript.channel) for each in headings if each.channel is None]
            marks.apply_over(project, headings, Change(put=changed))


def _is_transcript(old: HeadedOriginal) -> bool:
    given = old.original.tier
    return not given.points and (is_named_words(old.heading.label) or is_named_words(given.name))
