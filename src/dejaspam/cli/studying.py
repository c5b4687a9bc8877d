"""`evaluate` and `reproduce`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from dejaspam.cli import options
from dejaspam.cli.output import open_filter, print_json, print_table, progress_bar, say

if TYPE_CHECKING:
    from dejaspam.evaluation.corpora import Corpus
    from dejaspam.evaluation.study import Run

_PATH = click.Path(path_type=Path)


@click.command()
@click.argument("path", metavar="[CORPUS]", type=_PATH, required=False)
@click.option("--list", "address", metavar="ADDR", help="Use this list's examples as the corpus.")
@options.learning(several=True)
@click.option(
    "--cost", "costs", type=options.Several(float), multiple=True, help="λ.  [default: 1]"
)
@click.option("--folds", type=click.IntRange(2), help="Stratified folds.  [default: 10]")
@click.option("--seed", type=click.IntRange(0), default=0, help="The seed that draws the folds.")
@click.option("--group-duplicates", is_flag=True, help="Keep copies of a message in one fold.")
@options.as_json
def evaluate(
    path: Path | None,
    address: str | None,
    costs: tuple[list[float], ...],
    folds: int | None,
    seed: int,
    group_duplicates: bool,
    as_json: bool,
    **settings: tuple[list[object], ...],
) -> None:
    """Cross-validate settings, and recommend a stable one.

    CORPUS is a Ling-Spam variant's folder (its ten parts are the folds), an index of `ham PATH` and
    `spam PATH` lines, or Spambase's data file. Each setting takes a list, such as 1,2,8 or 50:700:50,
    and every combination is tried. No list is changed.

    \b
      dejaspam evaluate --list dev@example.org --method memory --k 1:10 --attributes 100:700:100
      dejaspam evaluate lingspam_public/lemm --method memory,bayes --cost 1,9,999
    """
    from dataclasses import asdict

    import msgspec

    from dejaspam.evaluation.folds import folds_of
    from dejaspam.evaluation.study import Study
    from dejaspam.evaluation.sweeps import grid, stable

    corpus = _corpus(path, address)
    given = {
        name: [it for some in lists for it in some] for name, lists in settings.items() if lists
    }
    if set(given) - {"method"}:  # The other settings belong to the papers' methods.
        given.setdefault("method", ["memory"])
    wanted = list(dict.fromkeys(cost for some in costs for cost in some)) or [1.0]
    with progress_bar("Evaluating") as advance:
        divided = folds_of(corpus, folds, seed, group_duplicates=group_duplicates)
        runs = Study(corpus, divided, advance).runs(grid(corpus.defaults, given), wanted)
    best = {cost: stable([run for run in runs if run.cost == cost]) for cost in wanted}
    if as_json:
        print_json(
            msgspec.structs.asdict(run.learning)
            | {"cost": run.cost, "one_minus_auc": run.misordered()}
            | asdict(run.measures)
            | {"recommended": run is best[run.cost][0]}
            for run in runs
        )
    else:
        _print_runs(runs, sorted({"method", *given}, key=lambda it: (it != "method", it)), best)


def _corpus(path: Path | None, address: str | None) -> Corpus:
    from dataclasses import replace

    from dejaspam.evaluation.corpora import Corpus, read_corpus

    if path and not address:
        return read_corpus(path)
    if path or not address:
        raise click.UsageError("Give either CORPUS or --list ADDR.")
    with open_filter() as spam_filter:
        examples = spam_filter.examples.own(spam_filter.list_id(address))
        corpus = Corpus.of((example.label, example.post) for example in examples)
        return replace(corpus, defaults=spam_filter.settings.of(address.lower()).learning)


def _print_runs(
    runs: Sequence[Run], names: Sequence[str], best: Mapping[float, tuple[Run, float]]
) -> None:
    import json

    rows = (
        [
            *(getattr(run.learning, name) for name in names),
            f"{run.cost:g}",
            *(f"{it:.2%}" for it in (m.recall, m.precision, m.wacc, m.baseline_wacc)),
            f"{m.tcr:.2f}",
            m.false_positives,
            m.false_negatives,
            f"{run.misordered():.3%}",
        ]
        for run in runs
        for m in [run.measures]
    )
    measures = ">λ|>Recall|>Precision|>WAcc|>No filter|>TCR|>Ham stopped|>Spam missed|>1−AUC"
    print_table("|".join([*names, measures]), rows)
    for cost, (run, worst) in best.items() if len(runs) > len(best) else ():
        if worst <= 1:
            say(f"\nAt λ = {cost:g}, none of these reliably beats having no filter.")
            continue
        say(
            f"\nRecommended at λ = {cost:g}: TCR {run.measures.tcr:.2f}, and {worst:.2f} at worst nearby"
        )
        for name in names:
            say(f"  {name} = {json.dumps(getattr(run.learning, name))}")


@click.command()
@click.option("--lingspam", type=_PATH, metavar="DIR", required=True, help="lingspam_public.")
@click.option("--spambase", type=_PATH, metavar="FILE", required=True, help="spambase.data.")
@click.option(
    "--mail", type=_PATH, metavar="INDEX", help="Raw mail for the papers' next steps too."
)
@click.option("--out", type=_PATH, metavar="DIR", required=True, help="Where to write the report.")
def reproduce(lingspam: Path, spambase: Path, mail: Path | None, out: Path) -> None:
    """Run both papers' experiments, and report them beside the published values.

    \b
      dejaspam reproduce --lingspam lingspam_public --spambase spambase.data --out report
    """
    from dejaspam.evaluation import papers
    from dejaspam.evaluation.report import write_report

    if out.exists() and not out.is_dir():
        raise click.ClickException(f"{out} is a file: expected a folder for the report")
    with progress_bar("Experimenting") as advance:
        sections = papers.reproduce(lingspam, spambase, mail, advance)
    page = write_report(out, "Two papers on spam filtering, reproduced", sections)
    claims = [claim for section in sections for claim in section.claims]
    rows = (("yes" if it.holds else "NO", it.claim, it.found) for it in claims)
    print_table("Reproduced|Claim|Found", rows)
    say(f"\nThe report is {page}")


COMMANDS = evaluate, reproduce
