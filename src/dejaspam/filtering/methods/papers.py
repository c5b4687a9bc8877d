"""The papers' four methods on live mail."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Self

import numpy as np

from dejaspam.features import heuristics
from dejaspam.features.counts import count_known
from dejaspam.filtering.methods import Reasons
from dejaspam.filtering.methods.attributes import joined, numbers_of, tabulate, terms_of
from dejaspam.filtering.methods.learners import fit_learner, training_rows
from dejaspam.filtering.results import Word
from dejaspam.filtering.settings import Recipe
from dejaspam.kernels import Array
from dejaspam.learners import weighting
from dejaspam.learners.bayes import Bayes
from dejaspam.learners.decisions import Decisions
from dejaspam.learners.memory import Memory
from dejaspam.learners.splitting import Test
from dejaspam.mail.post import Post
from dejaspam.store.examples import Example

_NUMBERS = heuristics.SPAMBASE + heuristics.FURTHER


class PaperModel:
    def __init__(self, recipe: Recipe, arrays: Mapping[str, Array]) -> None:
        self._learning = recipe.learning
        self._arrays = dict(arrays)
        self._terms: list[str] = arrays["terms"].tolist()
        self._columns = {term: column for column, term in enumerate(self._terms)}
        self._ids = arrays["ids"].tolist()
        self._learner = fit_learner(recipe, arrays["values"], arrays["labels"], len(self._terms))

    @classmethod
    def fit(cls, recipe: Recipe, batches: Iterable[Sequence[Example]], size: int) -> Self:
        ids, spam = [], []

        def posts() -> Iterator[Post]:
            for example in chain.from_iterable(batches):
                ids.append(example.id)
                spam.append(example.label == "spam")
                yield example.post

        table = tabulate(posts(), recipe.learning)
        rows = training_rows(np.array(spam, bool), recipe)
        labels = np.array(spam, bool)[rows]
        best = table.best_terms(rows, labels, recipe.learning.attributes)
        arrays = {
            "terms": np.array([table.counts.terms[column] for column in best], str),
            "values": table.values(rows, best, recipe.learning),
            "labels": labels,
            "ids": np.array(ids)[rows],
        }
        return cls(recipe, arrays)

    def arrays(self) -> dict[str, Array]:
        return self._arrays

    def add(self, example: Example) -> None:
        self._ids.append(example.id)
        self._learner.add(self._values([example.post])[0], example.label == "spam")

    def scores(self, posts: Sequence[Post]) -> Array:
        return self._learner.scores(self._values(posts))

    def reasons(self, post: Post) -> Reasons:
        values, learner = self._values([post]), self._learner
        weights = learner.evidence(values)[0] if isinstance(learner, Bayes) else self._leanings()
        words = [Word(term, float(weights[i])) for term, i in self._columns.items() if values[0, i]]
        if isinstance(learner, Memory):
            rows, distances = learner.neighbours(values[0])
            return Reasons(list(zip((self._ids[i] for i in rows), distances, strict=True)), words)
        if isinstance(learner, Decisions):
            return Reasons([], words, self._steps(learner, values))
        numbers = zip(
            _NUMBERS, values[0, len(self._terms) :], weights[len(self._terms) :], strict=False
        )
        return Reasons(
            [], words, [f"{name} is {value:g}: {by:+.2f}" for name, value, by in numbers]
        )

    def _leanings(self) -> Array:
        """Each attribute's information gain, signed by the class that has it more often."""
        tables = weighting.tables_of(self._arrays["values"] > 0, self._arrays["labels"])
        rates = tables[:, 1] / tables.sum(axis=1).clip(min=1)
        leanings: Array = weighting.information_gain(tables) * np.sign(rates[:, 1] - rates[:, 0])
        return leanings

    def _steps(self, decisions: Decisions, values: Array) -> list[str]:
        number = decisions.fired(values)[0]
        conditions, (ham, spam) = decisions.rules[number]
        steps = [self._describe(*condition) for condition in conditions] or ["anything else"]
        end = "The leaf" if self._learning.method == "tree" else f"Rule {number + 1}"
        return [*steps, f"{end} covers {ham:g} ham and {spam:g} spam"]

    def _describe(self, test: Test, above: bool) -> str:
        comparison = f"is {'above' if above else 'at most'} {test.threshold:g}"
        if test.attribute >= len(self._terms):
            return f"{_NUMBERS[test.attribute - len(self._terms)]} {comparison}"
        term = f'"{self._terms[test.attribute]}"'
        if test.threshold == 0:
            return f"{'has' if above else 'lacks'} {term}"
        return f"the count of {term} {comparison}"

    def _values(self, posts: Sequence[Post]) -> Array:
        counts = count_known((terms_of(post, self._learning) for post in posts), self._columns)
        numbers = np.array([numbers_of(post, self._learning) for post in posts], np.float32)
        return joined(counts, numbers, self._learning)
