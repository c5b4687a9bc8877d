"""`check` and `explain`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import click

from dejaspam.cli import options
from dejaspam.cli.output import open_filter, plain, print_json, print_table, read_with_progress, say

if TYPE_CHECKING:
    from dejaspam.filtering.results import Explanation, Verdict


@click.command(epilog=options.SOURCES)
@options.address
@options.cost
@options.learning()
@options.as_json
@options.sources
def check(
    address: str, cost: float, as_json: bool, sources: tuple[str, ...], **settings: object
) -> None:
    """Score messages, without learning from them.

    The score is the log-odds of spam, and the verdict is spam above ln λ. The action is what the
    list's policy would do. The exit status is 0 whatever the verdict.

    \b
      dejaspam check --list dev@example.org post.eml
      dejaspam check --list dev@example.org --cost 9 --json held.mbox
    """
    mail = read_with_progress(sources, [])
    with open_filter() as spam_filter:
        verdicts = spam_filter.check_many(address, mail, cost=cost, **settings)
        if as_json:
            print_json(verdicts)
        else:
            _print_verdicts(verdicts)


def _print_verdicts(verdicts: Iterable[Verdict]) -> None:
    notes: dict[str, int] = {}

    def rows() -> Iterator[tuple[str, ...]]:
        for it in verdicts:
            mark = f" [{notes.setdefault(it.reason, len(notes) + 1)}]" if it.reason else ""
            yield f"{it.score:.2f}", it.verdict, it.action + mark, it.source, it.subject

    print_table(">Score|Verdict|Action|Source|Subject", rows())
    for note, number in notes.items():
        say(f"[{number}] {note}")


@click.command(epilog=options.SOURCES)
@options.address
@options.cost
@options.learning()
@options.as_json
@click.argument("source")
def explain(address: str, cost: float, as_json: bool, source: str, **settings: object) -> None:
    """Show the remembered posts and the words behind a score.

    \b
      dejaspam explain --list dev@example.org post.eml
    """
    import msgspec

    mail = read_with_progress([source], [])
    with open_filter() as spam_filter:
        for number, message in enumerate(mail):
            explanation = spam_filter.explain(address, message, cost=cost, **settings)
            if as_json:
                fields = msgspec.to_builtins(explanation)
                print_json([fields.pop("verdict") | fields])
            else:
                if number:
                    say()
                _print_explanation(explanation, cost)


def _print_explanation(explanation: Explanation, cost: float) -> None:
    it = explanation.verdict
    say(plain(it.subject or "(no subject)"))
    say(f"Score {it.score:.2f}: {it.verdict} at cost {cost:g}, and the action is {it.action}.")
    if it.reason:
        say(f"Note: {it.reason}.")
    if explanation.steps:
        say("\nHow it was scored")
        for step in explanation.steps:
            say(f"  {plain(step)}")
    if explanation.neighbours:
        say("\nNearest remembered posts")
        rows = (
            (
                f"{near.distance:.3f}",
                "shared spam" if near.shared else near.label,
                near.date.date() if near.date else "",
                near.sender[:40],
                near.subject,
            )
            for near in explanation.neighbours
        )
        print_table(">Distance|Label|Date|Sender|Subject", rows)
    if explanation.words:
        say("\nWords that mattered")
        for side, sign in ("spam", 1), ("ham", -1):
            if found := [plain(word.word) for word in explanation.words if word.weight * sign > 0]:
                say(f"  towards {side}: {'  '.join(found)}")


COMMANDS = check, explain
