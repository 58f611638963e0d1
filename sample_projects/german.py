"""The rhetorical_questions sample: 32 synthetic German questions, each made in 8 versions by the stimulus maker."""

from itertools import product
from pathlib import Path

import numpy as np
import soundfile
from espeak import RATE, Espeak, Phoneme

from lingual_al.audio.reading import Source
from lingual_al.audio.resynthesis.cues import Landmarks, StartAndEnd
from lingual_al.audio.resynthesis.voice import at_level
from lingual_al.formats.tables import write_table
from lingual_al.formats.textgrid import write_textgrid
from lingual_al.formats.tiers import Entry, Tier
from lingual_al.jobs import Runner
from lingual_al.project.settings.file import read_settings
from lingual_al.project.settings.recipe import Recipe
from lingual_al.project.stimuli import Stimulus, write_stimuli
from lingual_al.workflows.listening.maker.files import Original, make_files
from lingual_al.workflows.listening.maker.record import RECORD, write_record

# Nouns stressed on the last syllable but one, among sonorants that can carry an early or a late peak. They are
# spelt in espeak's phonemes because it misplaces the stress of several.
QUESTIONS = {
    "mag": {
        "limonen": "lim'o:n@n", "melonen": "mel'o:n@n", "maronen": "mar'o:n@n", "rosinen": "roz'i:n@n",
        "kamele": "kam'e:l@", "marmelade": "marm@l'A:d@", "limonade": "limon'A:d@", "remoulade": "remul'A:d@",
    },
    "will": {
        "garnelen": "garn'e:l@n", "salami": "zal'A:mi", "bananen": "ban'A:n@n", "pralinen": "pral'i:n@n",
        "margarine": "margar'i:n@", "oliven": "ol'i:v@n", "marinade": "marin'A:d@", "aromen": "ar'o:m@n",
    },
    "liest": {"romane": "rom'A:n@", "balladen": "bal'A:d@n", "annalen": "an'A:l@n"},
    "spielt": {"violine": "viol'i:n@", "mandoline": "mandol'i:n@", "ukulele": "ukul'e:l@"},
    "malt": {
        "kanaele": "kan'E:l@", "anemonen": "anem'o:n@n", "kanonen": "kan'o:n@n", "pyramiden": "pyram'i:d@n",
        "kamine": "kam'i:n@", "lawinen": "lav'i:n@n",
    },
    "braucht": {
        "sirenen": "zir'e:n@n", "termine": "tErm'i:n@", "vitamine": "vitam'i:n@", "schablonen": "Sabl'o:n@n",
    },
}  # fmt: skip
SETTINGS = """title = "Rhetorical questions (synthetic German)"
synthetic = true

[listening]
reference_scenario = "scenario.csv"

[listening.texts]
instructions = '''
You will hear questions in German. After each one, choose what it sounded like.

RQ is a rhetorical question, to which the speaker expects no answer.
ISQ is an information-seeking question.'''

[listening.levels]
accent = ["early", "late"]
voice = ["modal", "breathy"]
duration = ["short", "long"]

# How stimuli/ was made from recordings/.
[recipe.cues]
peak_alignment = { first = -10, last = 95, factor = "accent", levels = ["early", "late"] }
peak_height = { first = 6, last = 6, steps = 1 }
final_movement = { first = -2, last = -2, steps = 1 }
breathiness = { first = 0, last = 8, factor = "voice", levels = ["modal", "breathy"] }
duration = { first = -10, last = 10, factor = "duration", levels = ["short", "long"] }
"""
# Made up, in the shapes of the paper's figure 1: main effects in experiment I, a three-way interaction in II.
SCENARIO = {"I": [0.05, 0.15, 0.25, 0.4, 0.6, 0.75, 0.85, 0.95], "II": [0.15, 0.35, 0.8, 0.25, 0.7, 0.3, 0.2, 0.9]}
PADDING_S = 0.02  # of silence before and after each question


def make(folder: Path, espeak: Espeak) -> None:
    """Write the sample into an empty folder."""
    (folder / "project.toml").write_text(SETTINGS, encoding="utf-8", newline="\n")
    settings = read_settings(folder / "project.toml")
    originals = _record_questions(folder / "recordings", espeak)
    _make_stimuli(folder, originals, settings.recipe)
    _write_scenario(folder / "scenario.csv", settings.listening.levels)


def _record_questions(folder: Path, espeak: Espeak) -> list[Original]:
    folder.mkdir()
    originals = []
    for verb, nouns in QUESTIONS.items():
        for item, noun in nouns.items():
            originals.append(_record_question(folder / f"{item}.flac", f"Wer {verb} denn [[{noun}]]", espeak))
    return sorted(originals, key=lambda original: original.item)  # as a project lists them


def _record_question(path: Path, text: str, espeak: Espeak) -> Original:
    """Write a question, and a TextGrid of its accented syllable and final word."""
    sound, phonemes = espeak.say(text, "de+f2", speed=175)
    sound = np.pad(at_level(sound, RATE, -26), round(PADDING_S * RATE))
    soundfile.write(path, sound, RATE)

    noun = [phoneme for phoneme in phonemes if phoneme.word == phonemes[-1].word]
    vowel_places = [place for place, phoneme in enumerate(noun) if phoneme.is_vowel]
    stressed_place = vowel_places[-2]
    onset = noun[stressed_place - 1]
    vowel = noun[stressed_place]
    landmarks = Landmarks(accent=_span(onset, vowel), final_word=_span(noun[0], noun[-1]))

    accent_tier = Tier("accent", (Entry(*landmarks.accent, onset.symbol + vowel.symbol),))
    word_tier = Tier("final word", (Entry(*landmarks.final_word, path.stem),))
    write_textgrid(path.with_suffix(".TextGrid"), [accent_tier, word_tier], len(sound) / RATE)
    return Original(path.stem, Source(path), landmarks)


def _span(first: Phoneme, last: Phoneme) -> StartAndEnd:
    """From one phoneme to another, in the padded sound."""
    return round(first.start + PADDING_S, 3), round(last.end + PADDING_S, 3)


def _make_stimuli(folder: Path, originals: list[Original], recipe: Recipe) -> None:
    (folder / "stimuli").mkdir()
    made_files = make_files(originals, recipe, folder / "stimuli", Runner())
    made_by_path = {f"stimuli/{made.name}": made for made in made_files}
    write_record(folder / RECORD, made_by_path, originals, recipe)
    write_stimuli(folder, [Stimulus(path, made.item, made.levels) for path, made in made_by_path.items()])
    for made in made_files:
        for miss in made.misses:
            print(f"{made.name}: {miss.quantity.name} is {miss.achieved:.1f}, not {miss.intended:.1f}")


def _write_scenario(path: Path, levels: dict[str, tuple[str, ...]]) -> None:
    conditions = list(product(*levels.values()))
    rows = []
    for experiment, probabilities in SCENARIO.items():
        for condition, probability in zip(conditions, probabilities, strict=True):
            rows.append([*condition, experiment, probability])
    write_table(path, [*levels, "experiment", "probability"], rows)  # the order of the paper's equation 1
