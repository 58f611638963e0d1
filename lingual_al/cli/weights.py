"""The `weights` command."""

from pathlib import Path
from typing import Any

import click

from lingual_al.api.results import weights
from lingual_al.cli.common import PATH, json_option, print_json, print_table
from lingual_al.cli.reading_options import reading_options
from lingual_al.words import counted
from lingual_al.workflows.exchange.responses.wording import understood_lines
from lingual_al.workflows.listening.results.analysis import Scope, scopes
from lingual_al.workflows.listening.results.numbers import study_numbers, summary_numbers
from lingual_al.workflows.listening.results.weights import EstimatedWeights
from lingual_al.workflows.listening.results.wording import SCOPE_CAPTIONS, scope_name, weights_meaning, weights_table
from lingual_al.workflows.listening.results.wording.as_json import analysis_as_json
from lingual_al.workflows.listening.results.wording.numbers import numbers_table
from lingual_al.workflows.listening.results.wording.occasions import occasions_table


@click.command("weights")
@click.argument("sources", type=PATH, nargs=-1, required=True, metavar="PROJECT|RESPONSES...")
@reading_options
@click.option(
    "--lapses/--no-lapses", default=None, help="Allow for blind guesses.  [default: on, or as the project has it]"
)
@click.option("--listeners", is_flag=True, help="Print each listener's weights too.")
@json_option
def command(sources: tuple[Path, ...], lapses: bool | None, listeners: bool, as_json: bool, **options: Any) -> None:
    """Estimate cue weights, in log-odds with 95% intervals, for the population and each group.

    RESPONSES are one study's files, or a folder of them: tables with a row a trial, or what PsychoPy, jsPsych, Gorilla,
    OpenSesame or Praat wrote. What no option settles is proposed from the data, and printed.
    """
    estimated = weights(sources, lapses=lapses, **options)
    understood = understood_lines(estimated.understanding) if estimated.understanding else []
    if as_json:
        reading = {"unused_columns": estimated.unused_columns, "understood": understood}
        print_json(analysis_as_json(estimated.analysis) | reading)
    else:
        _print_tables(estimated, understood, with_listeners=listeners)


def _print_tables(estimated: EstimatedWeights, understood: list[str], *, with_listeners: bool) -> None:
    analysis = estimated.analysis
    listeners = counted(len(analysis.fit.listeners), "listener")
    answers = counted(analysis.fit.population.answers.sum(), "answer")
    click.echo(f"{listeners}, {answers}. {weights_meaning(analysis.scale)}")
    for line in understood:
        click.echo(line)
    for part in scopes(analysis):
        if with_listeners or part.scope is not Scope.LISTENER:
            table = weights_table(analysis.design, part.summary.weights, analysis.scale)
            click.echo(f"\n{SCOPE_CAPTIONS[part.scope]} {scope_name(part)}".rstrip())
            print_table(table.header, table.rows)
            by_occasion = occasions_table(analysis.design, analysis.scale, part.summary, analysis.units)
            if by_occasion.rows:
                click.echo(f"\n{by_occasion.title}")
                print_table(by_occasion.header, by_occasion.rows)

    reported = summary_numbers(analysis.fit.population, analysis.units) + study_numbers(analysis.fit)
    numbers = numbers_table(reported, analysis.scale)
    click.echo(f"\n{numbers.title}")
    print_table(numbers.header, numbers.rows)
