"""Options that several commands take."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

_Command = TypeVar("_Command", bound=Callable[..., Any])

address = click.option("--list", "address", metavar="ADDR", required=True, help="The list.")
any_address = click.option("--list", "address", metavar="ADDR", help="The list.")
sources = click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON Lines.")
cost = click.option(
    "--cost",
    type=float,
    default=1.0,
    metavar="λ",
    help="How many missed spam are as bad as one real post stopped.  [default: 1]",
)

SOURCES = """A SOURCE is a message file, an mbox (plain, gzip, bzip2 or xz), a Maildir, a folder of
any of those, a public-inbox git repository, or - for standard input."""

_LEARNING: dict[str, tuple[type, str]] = {
    "method": (str, "stack, memory, bayes, tree or rules."),
    "k": (int, "How many nearest distances vote."),
    "attributes": (int, "How many of the best terms are kept."),
    "weighting": (str, "equal, ig, gain-ratio, chi-squared or shared-variance."),
    "votes": (str, "majority, linear, dudani or 1/d^N."),
    "language": (str, "The lemmatizer's language code, or none."),
    "values": (str, "binary, tf or tfidf."),
    "phrases": (bool, "Whether runs of two and three words are terms."),
    "traits": (bool, "Whether non-textual traits are terms."),
    "features": (str, "words, heuristics or both."),
    "heuristics": (str, "spambase or extended."),
    "bias": (str, "How cost enters: threshold, weight or downsample."),
}


class Several(click.ParamType[list[Any]]):
    """Values between commas. Whole numbers can also be a range, FIRST:LAST or FIRST:LAST:STEP."""

    name = "list"

    def __init__(self, kind: type) -> None:
        self._kind = kind

    def convert(self, value: Any, param: Any, ctx: Any) -> list[Any]:
        one = click.types.convert_type(self._kind)
        found: list[Any] = []
        for item in str(value).split(","):
            if self._kind is int and item.count(":") in (1, 2):
                first, last, *step = (one(end, param, ctx) for end in item.split(":"))
                if not 0 <= last - first <= 10_000 or min(step, default=1) < 1:
                    self.fail(f"{item} is not a rising range of at most 10,000.", param, ctx)
                found += range(first, last + 1, *step)
            else:
                found.append(one(item.strip(), param, ctx))
        return found


def learning(*, several: bool = False) -> Callable[[_Command], _Command]:
    """An option for each setting that a model depends on."""

    def decorate(command: _Command) -> _Command:
        for name, (kind, text) in reversed(_LEARNING.items()):
            parser = Several(kind) if several else kind
            command = click.option(f"--{name}", type=parser, multiple=several, help=text)(command)
        return command

    return decorate
