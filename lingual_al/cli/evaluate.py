"""The `evaluate` command."""

from pathlib import Path
from typing import Any

import click
import msgspec

from lingual_al.api.detector import evaluate
from lingual_al.cli.common import encoding_option, finish, json_option, print_json, print_table
from lingual_al.cli.detector_options import grade_option, method_option, model_if_wanted, rater_option, source_argument
from lingual_al.cli.model_options import model_option
from lingual_al.cli.sound_options import channel_option
from lingual_al.figures.report import TextTable
from lingual_al.prosody.metrics import AucGain
from lingual_al.workflows.annotation.detector import wording
from lingual_al.workflows.annotation.detector.evaluate import EvaluatedSource, Result, speech_gain
from lingual_al.workflows.annotation.detector.sufficiency import caveat_notes


@click.command()
@source_argument
@method_option
@model_option
@rater_option
@grade_option
@channel_option
@click.option(
    "--compare", is_flag=True, help="Also evaluate every other method, on the same folds (speech only with a model)."
)
@json_option
@encoding_option
def command(
    source: Path,
    method: str,
    model_choice: str | None,
    rater: str | None,
    grade: float | None,
    channel: str | None,
    compare: bool,
    as_json: bool,
) -> None:
    """Cross-validate a nucleus detector, by speaker and in the paper's repeated five folds.

    A table has the columns file, start, end, label (ant or bcg) and speaker. A bad sound file is named and skipped.
    """
    model = model_if_wanted(method, model_choice, compare=compare)
    evaluated = evaluate(source, method=method, model=model, rater=rater, grade=grade, compare=compare, channel=channel)
    if as_json:
        print_json(_as_json(evaluated))
    else:
        _print(evaluated)
    finish(evaluated.training.problems)


def _as_json(evaluated: EvaluatedSource) -> dict[str, Any]:
    training = evaluated.training
    content = _result_as_json(evaluated.result)
    content["data"] = training.description
    content["notes"] = _notes(evaluated)
    content["skipped"] = training.problems
    if evaluated.compared:
        content["methods"] = {result.method: _result_as_json(result) for result in evaluated.compared}
        content["speech_gain"] = msgspec.to_builtins(_speech_gain(evaluated))
    return content


def _result_as_json(result: Result) -> dict[str, Any]:
    content = msgspec.to_builtins(result)
    content["missing"] = wording.missing_notes(result)
    del content["probability"]
    del content["learning_curve"]
    return content


def _print(evaluated: EvaluatedSource) -> None:
    training, result, compared = evaluated
    click.echo("\n".join([training.description, *_notes(evaluated), *wording.missing_notes(result)]))
    _print_table(wording.scores_table(training, result))
    for scheme, scores in wording.schemes(result):
        _print_table(wording.confusion_table(scores, scheme))
    if result.speakers:
        _print_table(wording.speakers_table(result))
    if result.events:
        click.echo(f"\n{wording.events_text(result)}")
    if compared:
        _print_table(wording.comparison_table(compared))
    if gain := _speech_gain(evaluated):
        click.echo(f"\n{click.wrap_text(wording.gain_text(gain), 100)}")


def _notes(evaluated: EvaluatedSource) -> list[str]:
    notes = caveat_notes(evaluated.training)
    if evaluated.result.speech_model:
        notes.append(wording.HEARS_WORDS)
    return notes


def _speech_gain(evaluated: EvaluatedSource) -> AucGain | None:
    return speech_gain(evaluated.training, {result.method: result for result in evaluated.compared})


def _print_table(table: TextTable) -> None:
    click.echo(f"\n{table.title}")
    print_table(table.header, table.rows)
    if table.note:
        click.echo(click.wrap_text(table.note, 100))
