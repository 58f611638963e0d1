"""The command and the Python function, with the real model."""

import numpy as np
import parselmouth
import pytest
import soundfile
from parselmouth import praat
from voices import silence, talk

import lingual_al as al
from lingual_al.audio.reading import Source
from lingual_al.formats.textgrid import read_textgrid
from lingual_al.jobs import Runner
from lingual_al.prosody.pauses import speech_runs
from lingual_al.workflows.annotation.contours import analyse

SAID = "good morning ladies and gentlemen thank you very much for your attention"


def text_of(words):
    return " ".join(word.label.lower() for word in words)


def test_the_command_writes_the_words_within_the_phrases_and_names_a_bad_file(downloaded_model, say, command, tmp_path):
    soundfile.write(sound := tmp_path / "séance.wav", say(), 16_000)
    (tmp_path / "broken.wav").write_bytes(b"no sound")
    soundfile.write(tmp_path / "silent.wav", silence(2), 16_000)
    done = command("transcribe", tmp_path / "broken.wav", tmp_path / "silent.wav", sound, "--out", tmp_path / "out")
    assert done.status == 1 and "broken.wav" in done.err and "silent.wav: the sound is silent" in done.err
    assert "12 words in English, by whisper-base" in done.out
    grid = tmp_path / "out/séance.TextGrid"
    words, repeated = read_textgrid(grid)
    assert (words.name, repeated.name) == ("words", "words (machine-made)")
    assert text_of(words.annotations) == SAID and repeated.annotations == words.annotations
    phrases = speech_runs(analyse(Source(sound), Runner()))
    assert all(any(start <= word.start < word.end <= end for start, end in phrases) for word in words.annotations)
    assert words.annotations[5].start == next(start for start, _ in phrases if start > 3.5)

    corrected = parselmouth.read(str(grid))
    praat.call(corrected, "Set interval text", 1, 2, "Fine")
    corrected.save(str(grid))
    again = command("transcribe", sound, "--out", tmp_path / "out")
    assert again.status == 1 and "was changed" in again.err
    assert read_textgrid(grid)[0].annotations[0].label == "Fine"


def test_the_textgrid_of_a_booth_recording_names_its_channel(speech_model, say, tmp_path):
    floor = say(["Good morning."])
    soundfile.write(tmp_path / "booth.wav", np.column_stack([floor[::-1], floor]), 16_000)
    (done,) = al.transcribe(tmp_path / "booth.wav", tmp_path / "out", model=speech_model, language="en", channel=2).done
    assert [tier.name for tier in read_textgrid(done.textgrid)] == ["words", "words (machine-made, channel 2)"]


def test_noise_music_and_long_silence_get_no_words(speech_model, say, tmp_path):
    rng = np.random.default_rng(0)
    times = np.arange(16_000) / 16_000
    chords = [sum(np.sin(2 * np.pi * root * step * times) for step in (1, 1.25, 1.5)) for root in (220, 262, 196, 294)]
    music = 0.1 * np.concatenate([chord * np.exp(-2 * times) for chord in chords])
    noise = rng.normal(0, 0.05, 48_000)
    hum = 0.1 * np.sin(2 * np.pi * 100 * np.arange(48_000) / 16_000)
    sounds = {"noise": noise, "music": music, "hum": hum, "vowels": talk(4)}
    sounds["mixed"] = np.concatenate([music, say(), noise, silence(20), hum])
    for name, samples in sounds.items():
        soundfile.write(tmp_path / f"{name}.wav", samples, 16_000)
    results = al.transcribe(tmp_path, tmp_path / "out", model=speech_model.folder, language="English")
    found = {each.textgrid.stem: text_of(each.words) for each in results.done}
    assert found == dict.fromkeys(sounds, "") | {"mixed": SAID}


def test_real_french_is_detected_at_any_level(speech_model, shared, tmp_path):
    samples, rate = soundfile.read(shared / "speech/asterisk/vm-sorry.flac")
    soundfile.write(tmp_path / "quiet.wav", samples / 100, rate, "FLOAT")
    (done,) = al.transcribe(tmp_path / "quiet.wav", tmp_path / "out", model=speech_model).done
    assert (done.languages, text_of(done.words)) == (["fr"], "désolé je n'ai pas bien compris votre réponse")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ([], "Add --download to fetch it from huggingface.co (293 MB)"),
        (["--language", "Frnech", "--download"], "Did you mean French?"),
        (["--model", "whisper-huge"], "no such folder or speech model"),
        (["--model", "."], "lacks model.bin"),
    ],
)
def test_a_wrong_request_is_refused_before_anything_is_downloaded(command, tmp_path, monkeypatch, options, cause):
    monkeypatch.setenv("LINGUAL_AL_HOME", str(tmp_path / "home"))
    soundfile.write(tmp_path / "talk.wav", talk(2), 16_000)
    done = command("transcribe", tmp_path / "talk.wav", "--out", tmp_path / "out", *options)
    assert done.status == 1 and cause in done.err
    assert not (tmp_path / "out").exists() and not list(tmp_path.glob("home/data/models/*"))
