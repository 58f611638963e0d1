"""The `simulate` command."""

from dataclasses import asdict
from pathlib import Path

import click

from lingual_al.api.planning import simulate
from lingual_al.cli.common import PATH, encoding_option, json_option, print_json, print_table
from lingual_al.cli.scale_option import scale_option
from lingual_al.cues.learner import METHODS
from lingual_al.cues.scale import Scale
from lingual_al.workflows.listening.planning import wording


@click.command("simulate")
@click.argument("scenario", type=PATH)
@click.option("--method", type=click.Choice(METHODS), default="bayes", show_default=True, help="The learner.")
@click.option("--agents", default=16, show_default=True, help="How many virtual agents answer.")
@click.option("--trials", default=64, show_default=True, help="How many trials each one answers.")
@scale_option
@click.option("--seed", default=0, show_default=True, help="The same seed gives the same result.")
@json_option
@encoding_option
def command(
    scenario: Path, method: str, agents: int, trials: int, scale: Scale | None, seed: int, as_json: bool
) -> None:
    """Let virtual agents answer a scenario, and compare the estimates with the truth.

    SCENARIO is a table with a column for each factor and a `probability` column. Categories have one for each label,
    such as `probability_RQ`, and with --scale it may be the mean `rating`.
    """
    result = simulate(scenario, method=method, agents=agents, trials=trials, scale=scale, seed=seed)
    if as_json:
        print_json(asdict(result))
        return
    click.echo(f"Method {method}; virtual agents: {agents}; seed {seed}.\n")
    table = wording.checkpoint_table(result)
    print_table(table.header, table.rows)
    click.echo()
    for sentence in wording.five_percent_measures(result):
        click.echo(sentence)
