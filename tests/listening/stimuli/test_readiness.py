"""What is refused before a participant sits down, and what may change once one has answered."""

from dataclasses import replace

import pytest
from PIL import Image
from study_files import NAMES, add_listener, fill, write_sounds, write_tone

from lingual_al.cues.scale import Scale
from lingual_al.errors import UserError
from lingual_al.formats.tables import write_table
from lingual_al.jobs import Runner
from lingual_al.project import sessions
from lingual_al.project.stimuli import Stimulus, read_stimuli, write_stimuli
from lingual_al.workflows.listening.participants.booths import make_booths
from lingual_al.workflows.listening.stimuli import answer_settings, block_settings
from lingual_al.workflows.listening.stimuli.adding import add_stimuli, import_table
from lingual_al.workflows.listening.stimuli.answer_settings import ResponseKind
from lingual_al.workflows.listening.stimuli.checks import sound_levels
from lingual_al.workflows.listening.stimuli.grid import read_grid
from lingual_al.workflows.listening.stimuli.loudness import match_levels
from lingual_al.workflows.listening.stimuli.settings import change_setting, rename_label, swap_labels
from lingual_al.workflows.listening.stimuli.study import check_ready, load_study
from lingual_al.workflows.listening.stimuli.wording import grid_problems


def ready(project, **options):
    check_ready(project, load_study(project), **options)


def refused(project, message):
    """Both the set-up page and the start of a session name the problem."""
    assert any(message in line for line in grid_problems(read_grid(project, Runner())))
    with pytest.raises(UserError, match=message):
        ready(project)


def add_sound(project, role, decibels, name="extra"):
    path = write_tone(project.path.parent / f"{name}.wav", gain=0.3 * 10 ** (decibels / 20))
    add_stimuli(project, [Stimulus(path.as_posix(), role=role, expected="RQ")], Runner())


@pytest.mark.parametrize("role", ["filler", "practice", "catch", "training", "exposure"])
@pytest.mark.parametrize(("decibels", "word"), [(8, "louder"), (-8, "softer")])
def test_a_sound_at_another_level_is_refused_until_it_is_matched(project, role, decibels, word):
    add_sound(fill(project), role, 2, "near")
    add_sound(project, role, decibels)
    original = (project.path / "stimuli" / "extra.wav").read_bytes()
    refused(project, f"extra.wav is 8 dB {word}")
    ready(project, resuming=True)
    assert match_levels(project, Runner()) == 1
    ready(project)
    first, *_, matched = sound_levels(project.path, [s.file for s in read_stimuli(project.path)], Runner()).values()
    assert matched == pytest.approx(first, abs=0.3)
    assert (project.path / "stimuli" / "extra.wav").read_bytes() == original


def test_loud_fillers_are_found_though_one_test_sound_is_as_loud(project):
    fill(project)
    write_tone(project.path / "stimuli" / f"{NAMES[0]}.wav", gain=0.7)
    add_sound(project, "filler", 8)
    refused(project, "8 dB louder")
    change_setting(project, "allow_level_differences", True)
    ready(project)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"blocks": [{"name": "a", "sounds": {"accent": ["erly"]}}]}, "whose accent is “erly”"),
        ({"blocks": [{"name": "a"}, {"name": "b", "kind": "training", "feedback": True}]}, "need an expected answer"),
        ({"blocks": [{"name": "a", "kind": "exposure"}]}, "No block is a test"),
        ({"blocks": [{"name": "a", "visits": [2]}]}, "No block is on visit 1"),
        ({"blocks": [{"name": "a", "group": "L2"}], "participant_fields": []}, "not among the participant fields"),
        ({"blocks": [{"name": "a", "sounds": {"voice": ["modal"]}}], "between": ["voice"]}, "for some participants"),
        ({"method": "balanced", "max_trials": 3}, "4 conditions does not fit in 3 trials"),
        ({"method": "paper", "labels": ["a", "b", "c"]}, "two choices only"),
    ],
)
def test_a_design_that_cannot_be_run_is_refused(project, settings, message):
    fill(project)
    for name, value in settings.items():
        change_setting(project, name, value)
    refused(project, message)


def test_a_block_whose_choices_leave_no_sound_is_refused(project):
    write_stimuli(project.path, read_stimuli(fill(project).path)[1:])
    sounds = {"item": ["lemon"], "accent": ["early"], "voice": ["breathy"]}
    change_setting(project, "blocks", [{"name": "pre", "sounds": sounds}])
    refused(project, "“pre” has no sounds")


def test_the_true_number_of_trials_is_known(project):
    change_setting(fill(project), "method", "balanced")
    change_setting(project, "max_trials", 30)
    blocks = [{"name": "a"}, {"name": "b", "repetitions": 9}, {"name": "c", "kind": "exposure", "repetitions": 2}]
    change_setting(project, "blocks", blocks)
    assert [length.most for length in read_grid(project, Runner()).lengths.values()] == [28, 36, 24]
    change_setting(project, "between", ["voice"])
    assert [length.most for length in read_grid(project, Runner()).lengths.values()] == [30, 18, 12]


def picture_table(folder, colour):
    write_sounds(folder, ["beer_0", "beer_40"])
    (folder / "img").mkdir()
    Image.new("RGB", (8, 8), colour).save(folder / "img" / "bière.png")
    rows = [[f"beer_{vot}.wav", "beer", vot, "img\\bière.png", "pier"] for vot in (0, 40)]
    write_table(folder / "table.csv", ["file", "item", "vot", "button_RQ", "Button ISQ"], rows)
    return folder / "table.csv"


def test_pictures_are_copied_in_follow_their_label_and_travel(project, tmp_path):
    import_table(project, picture_table(tmp_path / "mine", "red"), Runner())
    rename_label(project, 0, "Voiced")
    assert load_study(project).stimuli[0].buttons == {"Voiced": "stimuli/pictures/bière.png", "ISQ": "pier"}
    (booth,) = make_booths(project, tmp_path / "stick", 1, Runner())
    assert Image.open(booth / "stimuli/pictures/bière.png").getpixel((0, 0)) == (255, 0, 0)

    picture = project.path / "stimuli/pictures/bière.png"
    picture.write_bytes(picture.read_bytes()[:40])
    refused(project, "the picture is damaged")
    picture.unlink()
    refused(project, "the picture is missing")


def test_a_picture_is_never_replaced_and_a_missing_one_adds_nothing(project, tmp_path):
    import_table(project, picture_table(tmp_path / "first", "red"), Runner())
    import_table(project, picture_table(tmp_path / "second", "blue"), Runner())
    assert load_study(project).stimuli[0].pictures == ["stimuli/pictures/bière (2).png"]
    (tmp_path / "first/img/bière.png").unlink()
    with pytest.raises(UserError, match=r"picture is missing\. Nothing was added"):
        import_table(project, tmp_path / "first" / "table.csv", Runner())


@pytest.mark.parametrize(("buttons", "message"), [({"b": "beer"}, "button_b is for none"), ({"RQ": "ISQ"}, "the same")])
def test_buttons_must_fit_the_labels(project, buttons, message):
    write_stimuli(project.path, [replace(one, buttons=buttons) for one in read_stimuli(fill(project).path)])
    refused(project, message)


def test_an_answered_scale_stays_but_its_ends_can_be_renamed(project):
    answer_settings.set_kind(fill(project), ResponseKind.RATING)
    rename_label(project, 1, "1")
    session = add_listener(project, "P1", ["1", "6"])
    for change in (
        lambda: answer_settings.set_kind(project, ResponseKind.SLIDER),
        lambda: answer_settings.set_kind(project, ResponseKind.TWO_CHOICES),
        lambda: answer_settings.set_end(project, "highest", 7),
        lambda: swap_labels(project),
    ):
        with pytest.raises(UserError, match="must stay"):
            change()
    rename_label(project, 1, "statement")
    assert [answer.label for answer in sessions.answers_of(project, session.id)] == ["1", "6"]
    ready(project)


def test_answered_categories_can_be_renamed_reordered_and_given_another_reference(project):
    answer_settings.set_kind(fill(project), ResponseKind.CATEGORIES)
    session = add_listener(project, "P1", ["RQ", "ISQ", "Other"])
    for change in (lambda: answer_settings.add_category(project), lambda: answer_settings.remove_category(project, 2)):
        with pytest.raises(UserError, match="3 choices"):
            change()
    rename_label(project, 1, "asking")
    answer_settings.move_category_up(project, 2)
    assert project.settings.listening.scale == Scale.choices("RQ", "Other", "asking", reference="asking")
    change_setting(project, "reference_label", "Other")
    assert [answer.label for answer in sessions.answers_of(project, session.id)] == ["RQ", "asking", "Other"]


def test_earlier_answers_keep_their_block(project):
    add_listener(fill(project), "P1")
    block_settings.start_training_design(project)
    assert [block.name for block in project.settings.listening.blocks] == ["main", "training", "post-test"]
    for name, value in (("name", "pre-test"), ("kind", "training")):
        with pytest.raises(UserError, match="cannot change"):
            block_settings.change_block(project, 0, name, value)
    with pytest.raises(UserError, match="a name of its own"):
        block_settings.change_block(project, 1, "name", "Post-Test")
    block_settings.remove_block(project, 2)
    block_settings.remove_block(project, 1)
    assert project.settings.listening.blocks == ()
