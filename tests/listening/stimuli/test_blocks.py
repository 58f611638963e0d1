from lingual_al.project.settings.blocks import Block, BlockKind
from lingual_al.project.settings.listening import ListeningSettings
from lingual_al.project.stimuli import Stimulus, read_stimuli, with_labels, write_stimuli
from lingual_al.workflows.listening.stimuli.study import make_study

TESTS = [
    Stimulus(f"{item}_{talker}_{vot}.wav", item, {"talker": talker, "vot": vot})
    for item in ("beer", "deer")
    for talker in ("f", "m")
    for vot in ("0", "40")
]
OTHERS = [
    Stimulus("filler.wav", role="filler"),
    Stimulus("filler_m.wav", levels={"talker": "m"}, role="filler"),
    Stimulus("story.wav", role="exposure"),
    Stimulus("old.wav", role="unused"),
]


def files(stimuli):
    return [stimulus.file for stimulus in stimuli]


def test_a_block_has_its_own_sounds_and_settings_in_the_whole_design():
    study = make_study(ListeningSettings(), TESTS + OTHERS)
    block = study.for_block(Block("pre", sounds={"talker": ("f",), "item": ("deer",)}, max_trials=20))
    assert files(block.stimuli) == ["deer_f_0.wav", "deer_f_40.wav", "filler.wav"]
    assert (block.conditions, block.items_of(0), len(block.design)) == ([0, 1], ["deer"], 4)
    assert block.settings.max_trials == 20


def test_training_and_exposure_play_their_own_sounds_or_else_the_tests():
    study = make_study(ListeningSettings(), TESTS + OTHERS)
    assert files(study.for_block(Block("story", BlockKind.EXPOSURE)).sounds) == ["story.wav"]
    assert study.for_block(Block("training", BlockKind.TRAINING)).sounds == TESTS
    assert study.for_block(Block("all", BlockKind.EXPOSURE, sounds={"role": ("test",)})).sounds == TESTS


def test_buttons_are_no_factors_and_find_their_labels_again(tmp_path):
    stimuli = [Stimulus("a.wav", "beer", {"vot": "0"}, buttons={"Voiced B": "beer", "P": "pictures/pier.PNG"})]
    write_stimuli(tmp_path, stimuli)
    assert with_labels(read_stimuli(tmp_path), ("Voiced B", "P")) == stimuli
    assert stimuli[0].pictures == ["pictures/pier.PNG"]
