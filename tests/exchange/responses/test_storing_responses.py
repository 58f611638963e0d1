"""Imported responses in a project: their ids, labels, times and covariates."""

import hashlib
import json
import shutil

import pytest
import raw_files as raw
from raw_files import plain, write_records
from study_files import add_listener, fill

import lingual_al as al
from lingual_al.errors import UserError
from lingual_al.jobs import Runner
from lingual_al.project import sessions
from lingual_al.project.folder import Project
from lingual_al.project.merge.sessions import merge_sessions
from lingual_al.project.session_plans import read_plan
from lingual_al.workflows.exchange.responses import import_responses
from lingual_al.workflows.exchange.responses.reading import Reading
from lingual_al.workflows.listening.planning.scenario import read_scenario
from lingual_al.workflows.listening.results.analysis import analyse_project
from lingual_al.workflows.listening.stimuli.settings import rename_label, swap_labels


def labels_of(project):
    everyone = sessions.read_sessions(project)
    return {one.participant: [answer.label for answer in sessions.answers_of(project, one.id)] for one in everyone}


def test_a_folder_is_imported_with_its_times_labels_and_covariates(command, tmp_path):
    for seed in range(4):
        raw.psychopy(tmp_path / "data", seed)
    command("new", tmp_path / "p")
    assert "--response" in command("import", tmp_path / "p", tmp_path / "data").err
    options = ["--rename", "f=question", "--rename", "j=statement", "--response", "f", "--pattern", "{}_{peak}"]
    done = command("import", tmp_path / "p", tmp_path / "data", *options)
    assert "added 4 participants, with the factors peak" in done.out
    assert "4 listeners, 2 conditions, 84 trials with 4 time-outs, 20 rows dropped" in done.out
    options += ["--covariates", "Age"]
    assert "added 0 participants" in command("import", tmp_path / "p", tmp_path / "data", *options).out
    with Project.open(tmp_path / "p", write=False) as project:
        assert project.settings.listening.labels == ("question", "statement")
        assert project.settings.listening.covariates == ("age",)
        first = sessions.read_sessions(project)[0]
        assert first.fields == {"age": "20"}
        assert [one.rt_onset for one in sessions.answers_of(project, first.id)] == [time for *_, time in raw.trials(0)]
    direct = json.loads(command("weights", tmp_path / "data", *options, "--json").out)
    assert direct["weights"] == json.loads(command("weights", tmp_path / "p", "--json").out)["weights"]
    assert "peak:age" in [weight["term"] for weight in direct["weights"]]


def test_python_takes_the_same_choices(tmp_path):
    files = [raw.psychopy(tmp_path, seed) for seed in range(4)]
    found = al.weights(
        files, answer="key_resp.keys", where="trials.thisN=", factors=["accent"], response="f", lapses=False
    )
    assert found.weights[0].estimate == pytest.approx(2.77, abs=0.15)
    with pytest.raises(TypeError, match="anser"):
        al.weights(files, anser="x")


def test_a_sessions_id_is_made_as_in_format_1(project, tmp_path):
    table = tmp_path / "t.csv"
    table.write_text("participant,item,accent,age,rt,response\nAb,x,Early,3,1,rq\nab,y,early,3,1,\nab,y,late,3,2,ISQ\n")
    import_responses(project, table, Reading(spellings="join"))
    content = '["ab",[[["Early","3"],"RQ","x"],[["early","3"],null,"y"],[["late","3"],"ISQ","y"]]]'
    assert sessions.read_sessions(project)[0].id == hashlib.sha256(content.encode()).hexdigest()[:32]


def test_ones_and_zeros_keep_their_labels_and_follow_a_renaming(project, tmp_path):
    table = write_records(tmp_path / "t.csv", plain(2))
    import_responses(project, table)
    assert project.settings.listening.labels == ("1", "0")
    before = labels_of(project)
    weight = analyse_project(project, Runner()).fit.population.weights[0].estimate
    rename_label(project, 0, "first")
    rename_label(project, 1, "iamb")
    rename_label(project, 0, "trochee")
    swap_labels(project)
    names = {"1": "trochee", "0": "iamb", None: None}
    assert labels_of(project) == {who: [names[label] for label in given] for who, given in before.items()}
    assert analyse_project(project, Runner()).fit.population.weights[0].estimate == pytest.approx(-weight)

    more = import_responses(project, write_records(tmp_path / "more.csv", plain(3)))
    assert (more.new_participants, more.skipped_participants) == (1, 2)
    assert labels_of(project)["P2"] == [names[one["response"] or None] for one in plain(3)[42:]]
    with pytest.raises(UserError, match="“1” meant another response"):
        rename_label(project, 0, "1")


def test_other_labels_than_the_projects_must_be_matched(project, tmp_path):
    import_responses(project, write_records(tmp_path / "t.csv", plain(1, ("ask", "tell"))), Reading(response="ask"))
    keys = write_records(tmp_path / "keys.csv", plain(2, ("f", "j"))[21:])
    with pytest.raises(UserError, match=r"the project's labels are ask and tell.*--rename"):
        import_responses(project, keys, Reading(response="f"))
    import_responses(project, keys, Reading(rename={"f": "ask", "j": "tell"}))
    assert labels_of(project)["P1"] == [one["response"] or None for one in plain(2, ("ask", "tell"))[21:]]


def test_copies_merge_both_ways_after_one_renamed_its_labels(project, tmp_path):
    anna = add_listener(fill(project), "anna", ["RQ", "ISQ"], ended=None)
    with Project.open(shutil.copytree(project.path, tmp_path / "older")) as older:
        add_listener(older, "ben", ["ISQ", "RQ"])
        rename_label(project, 0, "question")
        add_listener(project, "cleo", ["question", "question"])
        merge_sessions(older, project)
        merge_sessions(project, older)
        assert labels_of(older) == {"anna": ["RQ", "ISQ"], "ben": ["ISQ", "RQ"], "cleo": ["RQ", "RQ"]}
    expected = {"anna": ["question", "ISQ"], "ben": ["ISQ", "question"], "cleo": ["question", "question"]}
    assert labels_of(project) == expected
    assert (
        project.settings.listening.button("question") == read_plan(project, anna.id).settings.button("question") == "RQ"
    )


def test_a_copy_that_imported_the_same_answers_without_their_times_merges(project, tmp_path):
    table = write_records(tmp_path / "t.csv", [one | {"rt": 0.5} for one in plain(2)])
    import_responses(project, table)
    with Project.create(tmp_path / "other") as other:
        import_responses(other, table, Reading(rt=""))
        assert merge_sessions(project, other).added == 0


def test_a_scenarios_spellings_split_no_level(tmp_path):
    (tmp_path / "clean.csv").write_text("accent,step,probability\nearly,1,.1\nearly,2,.2\nlate,1,.3\nlate,2,.4\n")
    (tmp_path / "typed.csv").write_text("accent,step,probability\nEarly,1.0,.1\nearly,2,.2\nLate,1,.3\nLate,2.0,.4\n")
    design = read_scenario(tmp_path / "clean.csv").design
    typed = read_scenario(tmp_path / "typed.csv")
    assert [len(levels) for levels in typed.design.levels.values()] == [2, 2]
    assert list(typed.probability_for(design)) == [0.1, 0.2, 0.3, 0.4]
