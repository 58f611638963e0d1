"""What a project exports gives the same results again, by `weights` and in a new project."""

import json

import pytest
from answer_kinds import CATEGORIES, SLIDER, TRAINED, TWO, synthetic_study
from msgspec.structs import replace
from studies import read_csv

from lingual_al.cues.scale import Scale
from lingual_al.jobs import Runner
from lingual_al.project import sessions
from lingual_al.project.folder import Project
from lingual_al.project.settings.blocks import Block
from lingual_al.workflows.exchange.exporting import export
from lingual_al.workflows.exchange.responses import import_responses
from lingual_al.workflows.listening.stimuli import settings
from lingual_al.workflows.listening.stimuli.study import save_listening


def change(project, **values):
    save_listening(project, replace(project.settings.listening, **values))


def run_sql(project, sql):
    with project.transaction() as db:
        db.execute(sql)


@pytest.fixture
def again(project, command, tmp_path):
    """Checks the round trip, and returns the project's own results."""

    def check(file_format="csv"):
        export(project, tmp_path / "out", file_format, Runner())
        table = tmp_path / f"out/responses.{file_format}"
        with Project.create(tmp_path / "new") as new:
            import_responses(new, table)
        ours, *others = (json.loads(command("weights", path, "--json").out) for path in (project.path, table, new.path))
        for theirs in others:
            for key in ("response", "scale", "reference", "weights", "boundaries", "changes"):
                assert theirs.get(key) == ours.get(key)
        return ours

    return check


def test_the_order_of_levels_and_which_are_steps_come_along(project, again):
    synthetic_study(project, listeners=3, repeats=1)
    change(project, levels={"f0": ("high", "flat")}, ordered={"vot": False})
    weights = {weight["term"]: weight["estimate"] for weight in again()["weights"]}
    assert weights["f0"] < 0 < weights["vot[60]"]


def test_a_plain_study_has_no_column_for_the_order(project, again, tmp_path):
    synthetic_study(project, listeners=3, repeats=1)
    change(project, levels={"f0": ("flat", "high")})
    run_sql(project, "UPDATE answers SET resumed = 1 WHERE trial > 12")
    again()
    rows = read_csv(tmp_path / "out/responses.csv")
    assert "factor_order" not in rows[0]
    assert [row["resumed"] for row in rows[11:14]] == ["0", "1", "1"]


def test_a_projects_own_order_stands(project, tmp_path):
    synthetic_study(project, listeners=2, repeats=1)
    change(project, levels={"f0": ("high", "flat")})
    export(project, tmp_path / "out", "csv", Runner())
    change(project, levels={})
    import_responses(project, tmp_path / "out/responses.csv")
    assert project.settings.listening.levels == {}


def test_the_usual_labels_stay_swapped(project, again):
    synthetic_study(project, Scale(("RQ", "ISQ")), listeners=3, repeats=1)
    settings.swap_labels(project)
    results = again()
    assert results["response"] == "ISQ" and results["weights"][0]["estimate"] < 0


def test_blocks_keep_their_order_though_the_first_listener_lacks_one(project, again):
    synthetic_study(project, TWO, {("2", 1): (3, 0), ("1", 1): (7, 0)}, listeners=3, repeats=1)
    change(project, blocks=(Block("2"), Block("1")))
    run_sql(project, "DELETE FROM answers WHERE block = '2' AND session = (SELECT id FROM sessions LIMIT 1)")
    assert again()["changes"][0]["since"] == {"block": "2"}


def test_a_visit_that_was_stopped_at_once_is_no_slip(project, again):
    synthetic_study(project, TWO, TRAINED, listeners=4, repeats=3)
    first_return = next(session for session in sessions.read_sessions(project) if session.visit == 2)
    run_sql(project, f"DELETE FROM answers WHERE session = '{first_return.id}' AND trial > 1")
    returns = [session.id for session in sessions.read_sessions(project) if session.visit == 2]
    sessions.set_excluded(project, dict.fromkeys(returns[1:], "asleep"))
    again()


@pytest.mark.parametrize(
    ("scale", "file_format"),
    [
        (Scale.ratings(-3, 3, low="-voice", high="=1+1"), "csv"),
        (Scale.ratings(0, 10, low="0", high="10"), "xlsx"),
        (SLIDER, "csv"),
        (Scale(("NA", "<b>none</b>", "+1", "never given"), reference="+1"), "csv"),
    ],
)
def test_odd_scales_and_names_with_time_outs(project, again, scale, file_format):
    three = Scale(scale.labels[:3]) if scale.has_categories else scale
    synthetic_study(project, three, {("=pre", 1): (3, 0), ("NA", 1): (6, 0)}, listeners=3, repeats=1)
    project.save_settings(replace(project.settings, listening=project.settings.listening.with_scale(scale)))
    run_sql(project, "UPDATE answers SET label = NULL WHERE trial % 9 = 0")
    again(file_format)


def test_renamed_and_reordered_categories_with_another_reference(project, again):
    synthetic_study(project, CATEGORIES, listeners=3, repeats=1)
    settings.rename_label(project, 1, "b")
    change(project, labels=("pha", "b", "pa"), reference_label="pha")
    results = again()
    assert (results["reference"], results["weights"][0]["label"]) == ("pha", "b")
    assert results["weights"][0]["estimate"] < 0
