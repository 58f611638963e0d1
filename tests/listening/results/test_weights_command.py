import json
import random
import shutil

import pytest
from studies import HEADER, read_csv, synthetic_rows, write_csv

from lingual_al.locations import bundled


@pytest.fixture
def weights(command):
    def run(*args, part="weights"):
        done = command("weights", *args, "--json")
        assert done.status == 0, done.err
        found = json.loads(done.out)[part]
        return {w["term"]: (w["estimate"], w["lower"], w["upper"]) for w in found} if part == "weights" else found

    return run


def test_true_weights_and_a_group_difference_are_found(weights, tmp_path):
    table = write_csv(tmp_path / "answers.csv", synthetic_rows(20))
    found = weights(table)
    for term, truth in {"accent": 2.5, "duration": 0, "accent:voice": 0}.items():
        estimate, lower, upper = found[term]
        assert abs(estimate - truth) < 0.75 * (upper - lower)  # three standard errors
    assert found["accent"][1] > 1.5
    difference = {w["term"]: w for w in weights(table, part="differences")["L2 minus L1"]}
    assert difference["voice"]["lower"] > 0


@pytest.mark.parametrize("labels", [("1", "0"), ("TRUE", "FALSE"), ("rq", "isq"), ("oui", "non")])
def test_a_table_as_people_save_it_gives_the_same_weights(weights, tmp_path, labels):
    clean = weights(write_csv(tmp_path / "clean.csv", synthetic_rows(4)))
    rows = [[*row, n / 7] for n, row in enumerate(synthetic_rows(4, labels=labels))]
    rows.append([*rows[0][:-2], "NA", 9])  # a time-out
    random.Random(1).shuffle(rows)
    header = [name.title() for name in HEADER] + ["RT"]
    messy = weights(write_csv(tmp_path / "messy.csv", rows, header, "cp1252", delimiter=";"))
    assert {term: pytest.approx(values) for term, values in clean.items()} == messy


def test_other_labels_must_be_named_and_set_the_sign(command, weights, tmp_path):
    table = write_csv(tmp_path / "bp.csv", synthetic_rows(4, labels=("pa", "ba")))
    refused = command("weights", table)
    assert refused.status == 1
    assert "bp.csv" in refused.err and "--response" in refused.err
    assert weights(table, "--response", "pa")["accent"][0] > 1 > -1 > weights(table, "--response", "ba")["accent"][0]


@pytest.mark.parametrize(
    ("column", "value", "cause"),
    [
        (6, "RQ?", "row 7: the answers are"),
        (3, "", "row 7: the accent"),
        (1, "L2", "row 7: S000"),
    ],
)
def test_a_bad_cell_is_named(command, tmp_path, column, value, cause):
    rows = synthetic_rows(2)
    rows[5][column] = value
    refused = command("weights", write_csv(tmp_path / "bad.csv", rows), "--json")
    assert (refused.status, refused.out, refused.err.count("\n")) == (1, "", 1)
    assert f"bad.csv, {cause}" in refused.err


def test_thirty_factors_are_refused(command, tmp_path):
    rng = random.Random(0)
    rows = [["P1", *rng.choices("ab", k=31)] for _ in range(50)]
    table = write_csv(tmp_path / "wide.csv", rows, ["participant", "response", *(f"f{n}" for n in range(30))])
    assert "Name the cues with --factors" in command("weights", table, "--response", "a").err
    every_column = ",".join(f"f{n}" for n in range(30))
    assert "30 factors" in command("weights", table, "--response", "a", "--factors", every_column).err


def test_a_table_its_project_and_the_projects_export_agree(command, weights, tmp_path):
    table = write_csv(tmp_path / "answers.csv", synthetic_rows(4, labels=("1", "0")))
    command("new", tmp_path / "p")
    assert "added 4 participants" in command("import", tmp_path / "p", table).out
    command("export", tmp_path / "p", "--out", tmp_path / "out")
    assert weights(table) == weights(tmp_path / "p") == weights(tmp_path / "out/responses.csv")
    assert weights(table, "--factors", "Accent") == weights(tmp_path / "p", "--factors", "accent")
    exported = {row["term"]: float(row["estimate"]) for row in read_csv(tmp_path / "out/weights.csv")}
    assert exported == pytest.approx({term: values[0] for term, values in weights(table).items()}, abs=1e-4)
    for again in (table, tmp_path / "out/responses.csv"):
        assert "added 0 participants" in command("import", tmp_path / "p", again).out


def test_other_answers_under_a_used_id_are_refused(command, tmp_path):
    command("new", tmp_path / "p")
    command("import", tmp_path / "p", write_csv(tmp_path / "a.csv", synthetic_rows(2)))
    refused = command("import", tmp_path / "p", write_csv(tmp_path / "b.csv", synthetic_rows(3, seed=1)))
    assert "other answers for S000; S001" in refused.err
    assert command("weights", tmp_path / "p").out.startswith("2 listeners")


def test_a_folder_of_textgrids_alone_is_imported(command, tmp_path):
    sample = bundled("sample_projects") / "rhetorical_questions" / "recordings"
    (tmp_path / "grids").mkdir()
    shutil.copy(sample / "limonen.TextGrid", tmp_path / "grids")
    command("new", tmp_path / "p")
    assert command("import", tmp_path / "p", sample / "limonen.flac").out == "Added 1 recording.\n"
    done = command("import", tmp_path / "p", tmp_path / "grids")
    assert (done.status, done.err) == (0, "")
    assert "from 1 annotation file." in done.out
