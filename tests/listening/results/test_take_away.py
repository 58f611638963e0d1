import json
import re
import shutil
import subprocess

import pytest
from msgspec.structs import replace
from studies import HEADER, read_csv, synthetic_rows, write_csv
from study_files import fill

from lingual_al.errors import UserError
from lingual_al.jobs import Runner
from lingual_al.project import sessions
from lingual_al.project.folder import Project
from lingual_al.project.sessions import Answer, Session, SessionPlan
from lingual_al.workflows.exchange.exporting import export, write_report
from lingual_al.workflows.exchange.merging import merge_copies
from lingual_al.workflows.exchange.responses import import_responses
from lingual_al.workflows.listening.participants import counting
from lingual_al.workflows.listening.planning.inputs import project_inputs
from lingual_al.workflows.listening.planning.pilot import with_pilot
from lingual_al.workflows.listening.results.readout import Follower, load_results
from lingual_al.workflows.listening.results.wording import headline
from lingual_al.workflows.listening.stimuli.settings import rename_label, set_reference, swap_labels
from lingual_al.workflows.listening.stimuli.study import load_study

LABELS = ("=1+1", "<b>é $x$")


@pytest.fixture
def awkward(project, tmp_path):
    """Labels and levels that are formulas or markup, and a factor named like one of the export's own columns."""
    project.save_settings(replace(project.settings, listening=replace(project.settings.listening, labels=LABELS)))
    renamed = {"early": "+tôt", "late": 'NA"', "long": "01", "short": "02"}
    rows = [[renamed.get(cell, cell) for cell in row] for row in synthetic_rows(7, labels=LABELS)]
    import_responses(project, write_csv(tmp_path / "in.csv", rows, [n.replace("voice", "role") for n in HEADER]))
    counting.exclude(project, [sessions.read_sessions(project)[-1].id], "fell <i>asleep")
    return project


def test_export_holds_only_what_counts_and_reads_back(awkward, command, tmp_path):
    export(awkward, tmp_path / "out", "csv", Runner())
    trials = read_csv(tmp_path / "out/responses.csv")
    assert len(trials) == 6 * 48
    assert {row["participant"] for row in read_csv(tmp_path / "out/other_trials.csv")} == {"S006"}
    assert {(row["response"], row["outcome"]) for row in trials} == {("'=1+1", "1"), (LABELS[1], "0")}
    assert {row["duration"] for row in trials} == {"01", "02"}
    predicted = {(row["accent"], row["predicted"]) for row in read_csv(tmp_path / "out/predictions.csv")}
    assert {("'+tôt", LABELS[1]), ('NA"', "'=1+1")} <= predicted
    ours, again = (
        json.loads(command("weights", p, "--json").out) for p in (awkward.path, tmp_path / "out/responses.csv")
    )
    assert again["response"] == "=1+1"
    assert again["weights"] == ours["weights"]


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
def test_the_lme4_script_runs_and_agrees(awkward, command, tmp_path):
    export(awkward, tmp_path / "my out", "csv", Runner())
    done = subprocess.run(["Rscript", tmp_path / "my out/analysis.R"], capture_output=True, text=True, check=True)
    ours = json.loads(command("weights", awkward.path, "--json", "--no-lapses").out)["weights"]
    fixed = done.stdout.partition("Fixed effects:")[2]
    for weight in ours[:3]:
        estimate, error = re.search(rf"^{weight['term']} +(\S+) +(\S+)", fixed, re.MULTILINE).groups()
        assert abs(float(estimate) - weight["estimate"]) < float(error)


def test_the_report_stands_alone_and_keeps_text_as_text(awkward, tmp_path):
    import_responses(
        awkward,
        write_csv(
            tmp_path / "x.csv",
            [["X", "+tôt", "modal", "01", "=1+1"]],
            ["participant", "accent", "role", "duration", "response"],
        ),
    )
    counting.erase(awkward, ["X"])
    write_report(awkward, tmp_path / "report.html", Runner())
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "covers 6 listeners (3 in group L1 and 3 in group L2) and 288 answers" in page
    assert "1 further session was excluded. The data of 1 further participant were erased." in page
    assert "fell &lt;i&gt;asleep" in page
    assert "<b>" not in page
    assert set(re.findall(r'(?:src|href)="(\w+):', page)) == {"data"}


def test_one_clashing_copy_stops_the_whole_merge(project, tmp_path):
    for name, seed in (("booth 1", 0), ("booth 2", 1)):
        with Project.create(tmp_path / name) as copy:
            import_responses(copy, write_csv(tmp_path / "in.csv", synthetic_rows(1, seed=seed)))
    with pytest.raises(UserError, match=r"booth 2.*S000"):
        merge_copies(project, [tmp_path / "booth 1", tmp_path / "booth 2"], Runner())
    assert sessions.read_sessions(project) == []
    assert [merge_copies(project, [tmp_path / "booth 1"], Runner())[0].sessions.added for _ in "12"] == [1, 0]


def test_sessions_keep_their_meaning_when_labels_are_renamed_and_swapped(project, tmp_path):
    fill(project)
    settings, design = project.settings.listening, load_study(project).design
    pilot = Session(participant="pilot", kind="pilot", labels=settings.labels)
    trials = [Answer(pilot.id, n + 1, design.conditions[n % 4], "RQ", item="lemon") for n in range(40)]
    sessions.add_imported(project, [pilot], SessionPlan(design.to_dict(), settings), trials)
    rename_label(project, 0, "yes")
    swap_labels(project)
    write_csv(tmp_path / "never.csv", [["early", 0, "a guess"], ["late", 0]], ["accent", "probability", "Notes"])
    set_reference(project, tmp_path / "never.csv")

    assert float(re.search(r"(\S+) to the reference", headline(Follower(project, pilot.id).read_out()))[1]) < 0.3
    assert with_pilot(project_inputs(project), project, Runner()).scenario.probability.max() < 0.3
    export(project, tmp_path / "out", "csv", Runner())
    assert {row["outcome"] for row in read_csv(tmp_path / "out/other_trials.csv")} == {"0"}


def test_a_label_changed_by_hand_is_never_guessed(awkward):
    awkward.save_settings(replace(awkward.settings, listening=replace(awkward.settings.listening, labels=("a", "b"))))
    with pytest.raises(UserError, match="Put the old label back"):
        load_results(awkward, Runner())
