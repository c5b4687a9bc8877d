"""`replay`."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from dejaspam.cli import options
from dejaspam.cli.output import print_json, print_table, progress_bar, read_with_progress, say

if TYPE_CHECKING:
    from dejaspam.evaluation.replay import Arrival, Outcome

_SHOWN = 25


@click.command(epilog=options.SOURCES)
@click.argument("index", type=click.Path(path_type=Path), required=False)
@click.option("--ham", metavar="SOURCE", multiple=True, help="Real posts, in place of an INDEX.")
@click.option("--spam", metavar="SOURCE", multiple=True, help="Spam, merged with them by arrival.")
@click.option("--delay", type=click.IntRange(0), default=0, help="Posts before a lesson counts.")
@click.option(
    "--held-only",
    "held_after",
    type=click.IntRange(0),
    metavar="AFTER",
    help="After this many posts, teach only those that were held.",
)
@click.option(
    "--report",
    type=click.Path(path_type=Path, file_okay=False),
    help="A folder for an HTML report.",
)
@options.learning()
@options.as_json
def replay(
    index: Path | None,
    ham: tuple[str, ...],
    spam: tuple[str, ...],
    delay: int,
    held_after: int | None,
    report: Path | None,
    as_json: bool,
    **settings: object,
) -> None:
    """Try the filter on past mail: score each post in turn, then learn it.

    It starts from an empty memory, and changes no list. INDEX has a line `ham PATH` or `spam PATH`
    for each message, in arrival order.

    \b
      dejaspam replay --ham archive.mbox --spam junk/ --report trial
      dejaspam replay index --delay 50 --held-only 500
    """
    from dejaspam.evaluation import replay, replay_report
    from dejaspam.filtering.settings import ListSettings

    chosen = ListSettings().changed(settings)
    arrivals, total = _arrivals(index, ham, spam)
    outcomes = []
    with progress_bar("Replaying") as advance:
        for outcome in replay.replay(arrivals, chosen, delay=delay, held_after=held_after):
            outcomes.append(outcome)
            if as_json:
                it = outcome.verdict
                print_json([{"source": it.source, "label": outcome.label, "score": it.score}])
            if len(outcomes) % 50 == 0:
                advance(len(outcomes), total)
    if not as_json:
        _print_outcomes(outcomes)
    if report:
        from dejaspam.evaluation.report import write_report

        page = write_report(report, "A replay of past mail", replay_report.sections(outcomes))
        click.echo(f"The report is {page}", err=as_json)


def _arrivals(
    index: Path | None, ham: Sequence[str], spam: Sequence[str]
) -> tuple[Iterable[Arrival], int]:
    from dejaspam.evaluation.corpora import read_index
    from dejaspam.evaluation.replay import Arrival, merged
    from dejaspam.mail.sources import read_message

    if bool(index) == bool(ham or spam):
        raise click.UsageError("Give either an INDEX, or --ham and --spam.")
    if index:
        rows = read_index(index)
        return (Arrival.of(label, read_message(path)) for label, path in rows), len(rows)
    arrivals = merged(read_with_progress(ham, []), read_with_progress(spam, []))
    return arrivals, len(arrivals)


def _print_outcomes(outcomes: Sequence[Outcome]) -> None:
    from dejaspam.evaluation import replay_report

    say(f"{replay_report.summary(outcomes)}\n")
    actions, stopped = replay_report.actions(outcomes), replay_report.stopped_posts(outcomes)
    print_table("|>".join(actions.headings), actions.rows)
    if stopped.rows:
        say(f"\n{stopped.title}")
        print_table(">" + "|".join(stopped.headings), stopped.rows[:_SHOWN])
    if len(stopped.rows) > _SHOWN:
        say(f"and {len(stopped.rows) - _SHOWN:,} more, which --report lists")


COMMANDS = (replay,)
