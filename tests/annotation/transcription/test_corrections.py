"""Machine-made words beside people's: through second runs, merges, packs and files. No model is needed for this."""

import shutil

import pytest
from judging import merge_marks
from msgspec.structs import replace

import lingual_al as al
from lingual_al.formats.elan import read_elan
from lingual_al.formats.textgrid import read_textgrid, write_textgrid
from lingual_al.formats.tiers import Entry, Tier
from lingual_al.jobs import Runner
from lingual_al.project import marks
from lingual_al.project.folder import Project
from lingual_al.project.tiers import machine
from lingual_al.project.tiers.machine import HeardPhrase, Passage
from lingual_al.project.tiers.text import read_tiers
from lingual_al.workflows.annotation.editor import edits, steps
from lingual_al.workflows.annotation.editor.annotations import Annotations
from lingual_al.workflows.annotation.editor.model import Editor
from lingual_al.workflows.annotation.editor.options import EditorOptions
from lingual_al.workflows.annotation.editor.text import entries, links, tiers
from lingual_al.workflows.annotation.editor.text.transcribing import Transcription, accept_words
from lingual_al.workflows.exchange import rater_pack
from lingual_al.workflows.exchange.annotations.lag_table import lag_tables
from lingual_al.workflows.exchange.exporting import export
from lingual_al.workflows.exchange.importing import import_files

RUN = Runner()


def phrases(text):
    """Such as "il fé | bo": a phrase every two seconds, from 0.2 to 1.6 s into them, shared evenly by its words."""
    found = []
    for number, phrase in enumerate(text.split("|")):
        start, labels = 2 * number + 0.2, phrase.split()
        edges = [round(start + 1.4 * place / max(len(labels), 1), 6) for place in range(len(labels) + 1)]
        found.append(HeardPhrase(start, start + 1.4, tuple(map(Entry, edges, edges[1:], labels))))
    return tuple(found)


def editing(project, recording):
    editor = Editor(recording, Annotations(project, recording.id, "Ann"), EditorOptions())
    if editor.text_rows:
        editor.activate(editor.text_rows[0])
    return editor


def hear(project, recording, text, channel=None):
    """Store a run of the model, and return the editor that can undo it."""
    transcription = Transcription(editing(project, recording), channel)
    run = machine.next_run(machine.phrases_by_tier(project, recording.id)[transcription.heading.id])
    for phrase in phrases(text):
        transcription.keep([Passage((phrase,), run, "whisper-base")])
    return transcription.editor


def retype(project, recording, time, text):
    editor = editing(project, recording)
    entries.set_text(editor, editor.active, editor.row(editor.active).at(time), text)
    return editor


def said(project, recording):
    """Each tier's words, with a person's in capitals."""
    return [
        " ".join(entry.label if entry.origin == "machine" else entry.label.upper() for entry in tier.labelled)
        for tier in read_tiers(project, recording.id)
    ]


@pytest.fixture
def copy(project, tmp_path):
    return lambda: Project.open(
        shutil.copytree(project.path, tmp_path / "copy", ignore=shutil.ignore_patterns("*lock*"))
    )


def test_a_second_run_replaces_only_untouched_phrases_and_is_undone_in_one_step(project, speech):
    hear(project, speech, "il fé | bo isi | merci euh | invented")
    retype(project, speech, 1.2, "fait")
    retype(project, speech, 5.2, "")
    editor = hear(project, speech, "île fée ah | beau ici | mer si eux |")
    assert said(project, speech) == ["il FAIT beau ici merci"]
    edits.undo(editor)
    assert said(project, speech) == ["il FAIT bo isi merci invented"]
    edits.redo(editor)
    assert said(project, speech) == ["il FAIT beau ici merci"]


def test_a_word_is_machine_made_until_it_is_corrected_or_accepted(project, speech):
    first = hear(project, speech, "il fé | bo isi")
    editor = retype(project, speech, 1.2, "fait")
    editor.select(2.0, 2.9)
    assert accept_words(editor).count == 1
    assert said(project, speech) == ["il FAIT BO isi"]
    measured = al.measure(project.path).stretches
    assert [(each.words, each.words_machine_made) for each in measured[:2]] == [("fait", False), ("isi", True)]
    edits.undo(editor)
    edits.undo(editor)
    assert said(project, speech) == ["il fé bo isi"]
    edits.undo(first)
    assert said(project, speech) == []


def test_words_go_into_a_typed_tier_and_make_room_for_its_text(project, speech):
    editor = editing(project, speech)
    tiers.make_tier(editor, "Words")
    editor.select(0.8, 1.6)
    entries.add_boundaries(editor)
    retype(project, speech, 1.2, "fait")
    hear(project, speech, "il fé | bo")
    assert said(project, speech) == ["il FAIT bo"]
    assert read_tiers(project, speech.id)[0].labelled[0].end == 0.8


def test_corrections_survive_a_merge_with_another_copys_transcription(project, speech, copy):
    with copy() as other:
        hear(project, speech, "il fé | bo isi | merci euh")
        retype(project, speech, 1.2, "fait")
        retype(project, speech, 5.2, "")
        edits.undo(hear(other, speech, "a | b | c"))
        hear(other, speech, "x | y | z")
        hear(other, speech, "île fée ah | beau ici | mer si eux | oui")
        retype(other, speech, 3.2, "là")
        merged = merge_marks(project, other)
        merge_marks(other, project)
        assert said(project, speech) == said(other, speech) == ["il FAIT beau LÀ merci oui"]
    assert (merged.clashes, merged.overlaps, merged.waiting) == (0, 0, 0)


def test_two_corrections_of_one_word_clash(project, speech, copy):
    with copy() as other:
        for each, text in ((project, "fait"), (other, "faisait")):
            hear(each, speech, "il fé")
            retype(each, speech, 1.2, text)
        merge_marks(project, other)
    assert [{version.span.label for version in clash} for clash in marks.clashes(project)] == [{"fait", "faisait"}]


def test_each_channel_has_its_tier_and_linked_words_stay(project, speech):
    hear(project, speech, "il fé | bo", channel=0)
    hear(project, speech, "| it is | fine", channel=1)
    editor = editing(project, speech)
    for key, time in zip(editor.text_rows, (3, 5), strict=True):
        editor.pick(key, editor.row(key).at(time))
        links.link(editor)
    hear(project, speech, "il fait | beau ici", channel=0)
    assert said(project, speech) == ["il fait bo", "it is fine"]
    (row,) = lag_tables(project)[0].rows
    assert (row.word_machine_made, row.rendering_machine_made, abs(row.lag_s)) == (True, True, 2)


def test_a_pack_carries_the_words_as_machine_made_even_one_before_each_pause(project, speech, tmp_path):
    hear(project, speech, "oui | oui | oui | oui")
    assert editing(project, speech).text_rows
    rater_pack.send_to_rater(project, "Ben", tmp_path / "pack.zip", RUN, tiers=["words"])
    with Project.open(rater_pack.unpack(tmp_path / "pack.zip", RUN)) as pack:
        retype(pack, speech, 1.2, "non")
        rater_pack.send_back(pack, tmp_path / "back.marks")
    rater_pack.merge_reply(project, tmp_path / "back.marks")
    assert said(project, speech) == ["NON oui oui oui"]


def relabel(path, **labels):
    """Correct the first tier of a TextGrid, as in Praat."""
    words, *others = read_textgrid(path)
    changed = tuple(replace(entry, label=labels.get(entry.label, entry.label)) for entry in words.entries)
    write_textgrid(path, [replace(words, entries=changed), *others], 8)


@pytest.mark.parametrize("kind", ["textgrid", "eaf"])
def test_an_export_shows_what_is_machine_made_and_comes_back_unchanged(project, speech, tmp_path, kind):
    hear(project, speech, "il fé la | bo")
    retype(project, speech, 1.0, "fait")
    (path,) = export(project, tmp_path / "out", kind, RUN).written
    written = read_elan(path).tiers if kind == "eaf" else read_textgrid(path)
    labels = {tier.name: [entry.label for entry in tier.annotations] for tier in written}
    assert (labels["words"], labels["words (machine-made)"]) == (["il", "fait", "la", "bo"], ["il", "la", "bo"])
    assert import_files(project, [path], RUN).problems == []
    assert said(project, speech) == ["il FAIT la bo"]


def test_corrections_made_in_praat_count_as_a_persons(project, speech, tmp_path):
    hear(project, speech, "il fé | bo isi | merci euh | wi")
    (path,) = export(project, tmp_path / "out", "textgrid", RUN).written
    retype(project, speech, 3.2, "ici")
    relabel(path, fé="fait", euh="")
    for _ in range(2):
        import_files(project, [path], RUN)
        assert said(project, speech) == ["il FAIT bo ICI merci wi"]
    hear(project, speech, "a b c | d e f | g h i | oui")
    assert said(project, speech) == ["il FAIT bo ICI merci oui"]


def test_the_commands_textgrid_comes_in_as_machine_made_and_never_replaces_corrections(project, speech, tmp_path):
    def as_the_command_writes(text):
        words = tuple(word for phrase in phrases(text) for word in phrase.words)
        write_textgrid(path, [Tier("words", words), Tier("words (machine-made)", words)], 8)

    path = tmp_path / "out/speech.TextGrid"
    as_the_command_writes("il fé | bo isi")
    import_files(project, [path], RUN)
    assert said(project, speech) == ["il fé bo isi"]
    relabel(path, fé="fait")
    import_files(project, [path], RUN)
    as_the_command_writes("île fée ah | beau ici")
    import_files(project, [path], RUN)
    assert said(project, speech) == ["il FAIT beau ici"]


def write_channel(path, text, channel):
    words = tuple(word for phrase in phrases(text) for word in phrase.words)
    write_textgrid(path, [Tier("words", words), Tier(f"words (machine-made, channel {channel})", words)], 8)


def channels(project, recording):
    return [(tier.name, tier.channel) for tier in read_tiers(project, recording.id)]


def test_the_commands_textgrid_of_another_channel_gets_a_tier_of_its_own(project, speech, tmp_path):
    hear(project, speech, "il fé | bo", channel=0)
    write_channel(path := tmp_path / "speech.TextGrid", "it is | fine", channel=2)
    for _ in range(2):
        assert import_files(project, [path], RUN).problems == []
        assert said(project, speech) == ["il fé bo", "it is fine"]
        assert channels(project, speech) == [("words", 0), ("words (2)", 1)]
    hear(project, speech, "it was | fine", channel=1)
    write_channel(path, "il fait | beau", channel=1)
    import_files(project, [path], RUN)
    assert said(project, speech) == ["il fait beau", "it was fine"]


def test_each_channels_textgrid_corrects_only_its_own_tier_also_from_one_path(project, speech, tmp_path):
    path = tmp_path / "speech.TextGrid"
    for channel, text in ((2, "it is | fine"), (1, "il fé | bo")):
        write_channel(path, text, channel)
        import_files(project, [path], RUN)
    relabel(path, fé="fait")
    import_files(project, [path], RUN)
    assert said(project, speech) == ["it is fine", "il FAIT bo"]
    assert channels(project, speech) == [("words", 1), ("words (2)", 0)]


def test_words_accepted_in_parts_are_one_step_which_a_next_one_finishes(project, speech, monkeypatch):
    monkeypatch.setattr(steps, "_MOST_AT_ONCE", 2)
    hear(project, speech, "il fait | beau ici | oui")
    editor = editing(project, speech)
    editor.select(0, 8)
    assert accept_words(editor).count == 5
    editor.history.go_on()
    assert said(project, speech) == ["IL FAIT BEAU ICI oui"]
    for move, text in ((edits.undo, "il fait beau ici oui"), (edits.redo, "IL FAIT BEAU ICI OUI")):
        move(editor)
        editor.history.finish()
        assert said(project, speech) == [text]
