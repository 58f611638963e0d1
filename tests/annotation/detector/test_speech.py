"""The speech method, with the real model."""

import base64
import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import soundfile
import soxr
from phrases import HEADER, RATE, speech, times

import lingual_al
from lingual_al.audio.reading import Source
from lingual_al.jobs import Runner
from lingual_al.prosody import evaluation
from lingual_al.prosody.classifiers import DetectorMethod
from lingual_al.prosody.metrics import auc_gain
from lingual_al.speech.models import find_model
from lingual_al.workflows.annotation.detector import encodings
from lingual_al.workflows.annotation.detector.saved import read_detector
from lingual_al.workflows.annotation.detector.training import load
from lingual_al.workflows.annotation.detector.wording import HEARS_WORDS, gain_text

FIXTURES = Path(__file__).parents[2] / "fixtures"


@pytest.fixture(scope="module")
def trained(corpus, speech_model, tmp_path_factory):
    path = tmp_path_factory.mktemp("detector") / "speech.json"
    lingual_al.train(corpus.table, path, method="speech", model=speech_model.folder)
    return path


@pytest.fixture
def scores_of(trained, corpus, speech_model, tmp_path):
    """The probabilities of a sound's first two phrases, which start `later` seconds into it."""

    def scores(name, sound, later=0):
        soundfile.write(tmp_path / f"{name}.wav", sound, RATE, "FLOAT")
        table = corpus.table_of([[tmp_path / f"{name}.wav", *np.add(times(n), later)] for n in (0, 1)], HEADER[:3])
        return np.array(lingual_al.detect_segments(trained, table, speech_model=speech_model).probabilities)

    return scores


def log_odds(probabilities):
    return np.log(probabilities) - np.log1p(-probabilities)


def test_it_is_compared_on_the_same_folds_and_says_that_it_hears_words(command, corpus, speech_model):
    done = command("evaluate", corpus.table, "--method", "speech", "--model", speech_model.folder, "--json")
    alone = json.loads(done.out)
    assert alone["by_speaker"]["auc"] == 1 and alone["by_speaker"]["balanced_accuracy"] == 1
    assert alone["notes"] == [HEARS_WORDS] and alone["speech_model"]["name"] == "whisper-base"
    training = load(corpus.table, Runner(), model=speech_model)
    both = [training.labelled(method, Runner()) for method in (DetectorMethod.SPEECH, DetectorMethod.KNN)]
    assert np.array_equal(*map(evaluation.repeated_folds, both))
    assert np.array_equal(*map(evaluation.folds_by_speaker, both))


def test_shuffled_labels_give_chance(corpus, speech_model):
    data = load(corpus.table, Runner(), model=speech_model).labelled(DetectorMethod.SPEECH, Runner())
    folds = evaluation.folds_by_speaker(data)
    rng = np.random.default_rng(0)
    areas = []
    for _ in range(20):
        shuffled = replace(data, nucleus=rng.permuted(data.nucleus.reshape(3, 8), axis=1).ravel())
        probability = evaluation.held_out(DetectorMethod.SPEECH, shuffled, folds[0])
        areas.append(evaluation.score(shuffled, probability[None], folds).auc)
    assert np.mean(areas) == pytest.approx(0.5, abs=0.08)


def test_gain_added_silence_and_the_pause_that_follows_change_no_score(scores_of):
    rng = np.random.default_rng(0)
    sound = speech(140, count=2, seed=5) + rng.normal(0, 0.003, 3 * RATE)
    ends = round(times(1)[1] * RATE)
    hissing = np.concatenate([sound[:ends], rng.normal(0, 0.01, 5 * RATE)])
    plain = log_odds(scores_of("plain", sound))
    assert plain[0] > 0 > plain[1]
    assert log_odds(scores_of("quiet", sound / 10)) == pytest.approx(plain, abs=1e-3)
    padded = np.pad(sound, (round(1.234125 * RATE), 9 * RATE))
    assert log_odds(scores_of("padded", padded, later=1.234125)) == pytest.approx(plain, abs=1e-3)
    assert log_odds(scores_of("hissing", hissing)) == pytest.approx(plain, abs=0.05)


def test_the_model_hears_not_one_sample_after_the_end(speech_model, tmp_path):
    rate, end = 44_100, 2.6
    heard = soxr.resample(speech(140, count=2), RATE, rate)[: round(end * rate)]
    features = []
    for name, following in {"nothing": [], "bang": np.ones(rate)}.items():
        soundfile.write(tmp_path / f"{name}.wav", np.concatenate([heard, following]), rate, "FLOAT")
        features.append(encodings.encoding_of(Source(tmp_path / f"{name}.wav"), end, speech_model))
    assert np.array_equal(*features) and features[0].std() > 0.1


def test_retraining_does_not_listen_again(trained, corpus, speech_model, tmp_path, monkeypatch):
    monkeypatch.delattr(encodings, "encode_ending")
    lingual_al.train(corpus.table, tmp_path / "again.json", method="speech", model=speech_model)
    assert (tmp_path / "again.json").read_bytes() == trained.read_bytes()


def test_a_detector_takes_its_own_model_under_any_name_and_refuses_another(
    command, trained, corpus, speech_model, tmp_path
):
    copy = shutil.copytree(speech_model.folder, tmp_path / "copy")
    done = command("detect", trained, corpus.folder / corpus.rows[0][0], "--out", tmp_path, "--model", copy)
    assert done.status == 0 and "(4 suggested)" in done.out

    with (copy / "model.bin").open("r+b") as weights:
        weights.seek(5_000_000)
        weights.write(b"other weights")
    assert find_model(copy).identity != speech_model.identity
    done = command("detect", trained, "--segments", corpus.table, "--model", copy)
    assert done.status and not done.out and "trained with another speech model, whisper-base" in done.err


def test_without_a_model_it_asks_and_the_other_methods_work(command, trained, corpus, tmp_path):
    for arguments in (
        ["evaluate", corpus.table, "--method", "speech"],
        ["train", corpus.table, "--method", "speech", "--out", tmp_path / "mine.json"],
        ["detect", trained, "--segments", corpus.table],
    ):
        done = command(*arguments)
        assert done.status and "Add --download" in done.err and done.err.count("\n") == 1
    compared = json.loads(command("evaluate", corpus.table, "--compare", "--json").out)
    assert len(compared["methods"]) == 7 and compared["speech_gain"] is None


def test_a_model_without_its_method_is_refused(command, corpus):
    done = command("evaluate", corpus.table, "--model", "whisper-small")
    assert done.status and "The method knn uses no speech model" in done.err


@pytest.mark.parametrize("encoding", [b"", b"\0" * 8, np.full(1024, np.nan, "<f4").tobytes()], ids=len)
def test_damaged_features_are_refused(command, trained, corpus, tmp_path, encoding):
    content = json.loads(trained.read_bytes())
    content["stretches"][3]["encoding"] = base64.b64encode(encoding).decode()
    (tmp_path / "damaged.json").write_text(json.dumps(content))
    assert "damaged" in command("detect", tmp_path / "damaged.json", "--segments", corpus.table).err


def test_a_detector_of_the_first_format_opens_whole(corpus, tmp_path):
    first = FIXTURES / "format_1/project/detector.json"
    saved = read_detector(first)
    assert (saved.detector_format, saved.speech_model) == (1, None)
    saved.save(tmp_path / "copy.json")
    assert json.loads((tmp_path / "copy.json").read_bytes()) == json.loads(first.read_bytes())
    called = np.array(lingual_al.detect_segments(first, corpus.table).probabilities) > 0.5
    assert called.tolist() == [True, False] * 12


def test_it_is_said_to_do_better_only_beyond_noise():
    rng = np.random.default_rng(0)
    nucleus = np.arange(200) % 2 == 0
    good, alike, poor = (gap * nucleus + rng.normal(size=(1, 200)) for gap in (2, 2, 0.5))
    folds, clusters = np.zeros((1, 200), int), np.arange(200)
    assert "does better than" in gain_text(auc_gain(good, poor, folds, nucleus, clusters))
    for baseline in (alike, good):
        assert "is not shown to do better" in gain_text(auc_gain(good, baseline, folds, nucleus, clusters))
