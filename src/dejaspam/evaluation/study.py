"""Cross-validating many settings at once, with the live filter's own attributes and learners."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from msgspec.structs import replace

from dejaspam.errors import SettingsError
from dejaspam.evaluation.corpora import SPAMBASE_WORDS, Corpus
from dejaspam.evaluation.folds import Fold
from dejaspam.evaluation.measures import Measures, measure, misordered
from dejaspam.filtering.filter import Filter
from dejaspam.filtering.fitting import Progress
from dejaspam.filtering.methods.attributes import Table, tabulate
from dejaspam.filtering.methods.learners import fit_learner, training_rows
from dejaspam.filtering.settings import Learning, Recipe
from dejaspam.kernels import Array
from dejaspam.learners.distances import Overlap
from dejaspam.learners.memory import Memory
from dejaspam.learners.neighbourhood import Neighbourhood, neighbourhood
from dejaspam.mail.decoration import Decoration, sample


@dataclass(frozen=True)
class Run:
    """One setting at one cost, with each fold's test labels and scores."""

    learning: Learning
    cost: float
    labels: Sequence[Array]
    scores: Sequence[Array]

    @cached_property
    def stopped(self) -> list[Array]:
        above = Recipe.at(self.learning, self.cost).threshold(self.cost)
        return [scores.round(9) > above for scores in self.scores]

    @cached_property
    def measures(self) -> Measures:
        return measure(self.labels, self.stopped, self.cost)

    def by_fold(self) -> list[Measures]:
        folds = zip(self.labels, self.stopped, strict=True)
        return [measure([labels], [stopped], self.cost) for labels, stopped in folds]

    def misordered(self) -> float:
        return misordered(np.concatenate(self.labels), np.concatenate(self.scores))


class Study:
    """A corpus and its folds. Whatever is fitted sees a fold's training rows alone."""

    def __init__(self, corpus: Corpus, folds: Sequence[Fold], progress: Progress | None = None):
        self.corpus = corpus
        self.folds = folds
        self._progress = progress
        self._scores: dict[Recipe, list[Array]] = {}
        self._tables: dict[Hashable, Table] = {}
        self._decorations: dict[bytes, Decoration] = {}

    def run(self, cost: float = 1, **settings: object) -> Run:
        return self.runs([self.corpus.defaults.changed(settings)], [cost])[0]

    def runs(self, learnings: Sequence[Learning], costs: Sequence[float] = (1,)) -> list[Run]:
        """Every setting at every cost. Settings that are asked for together share their work."""
        wanted = [(Recipe.at(learning, cost), cost) for learning in learnings for cost in costs]
        missing = {recipe for recipe, _ in wanted if recipe not in self._scores}
        families = _grouped(missing, lambda it: _without(it, "k", "votes", "attributes"))
        tasks = [(family, fold) for family in families for fold in self.folds]
        for done, (family, fold) in enumerate(tasks, 1):
            for recipe, scores in self._score(family, fold):
                self._scores.setdefault(recipe, []).append(scores)
            if self._progress:
                self._progress(done, len(tasks))
        labels = [self.corpus.labels[fold.test] for fold in self.folds]
        return [
            Run(it.learning, cost, labels, self._scores[it]) for it, cost in dict.fromkeys(wanted)
        ]

    def on(self, folds: Sequence[Fold]) -> "Study":
        """The same corpus divided another way, without reading its posts again."""
        study = Study(self.corpus, folds, self._progress)
        study._tables = self._tables
        return study

    def table(self, learning: Learning, rows: Array) -> Table:
        """All posts' candidate attributes, less the decoration that these rows show."""
        posts = self.corpus.posts
        if (decoration := self._decorations.get(rows.tobytes())) is None:
            ham = [posts[row] for row in rows[~self.corpus.labels[rows]]]
            decoration = self._decorations[rows.tobytes()] = Decoration.of(sample(ham))
        it = learning
        key = decoration, it.language, it.phrases, it.traits, it.features, it.heuristics
        if key not in self._tables:
            self._tables[key] = tabulate(map(decoration.strip, posts), learning)
        return self._tables[key]

    def neighbourhoods(self, fold: Fold, **settings: object) -> Neighbourhood:
        recipe = Recipe(self.corpus.defaults.changed({"method": "memory"} | settings))
        train, labels, test, terms = self._values(recipe, fold)
        memory = fit_learner(recipe, train, labels, terms)
        assert isinstance(memory, Memory)
        return memory.neighbourhood(memory.metric.distances(test))

    def _values(self, recipe: Recipe, fold: Fold) -> tuple[Array, Array, Array, int]:
        """Training values and labels, test values, and how many of the columns are terms."""
        learning, numbers = recipe.learning, self.corpus.numbers
        rows = fold.train[training_rows(self.corpus.labels[fold.train], recipe)]
        labels = self.corpus.labels[rows]
        if numbers is not None:
            start = SPAMBASE_WORDS if learning.features == "heuristics" else 0
            end = SPAMBASE_WORDS if learning.features == "words" else None
            return numbers[rows, start:end], labels, numbers[fold.test, start:end], 0
        table = self.table(learning, fold.train)
        best = table.best_terms(rows, labels, learning.attributes)
        train, test = (table.values(it, best, learning) for it in (rows, fold.test))
        return train, labels, test, len(best)

    def _through_filter(self, fold: Fold) -> Array:
        posts, labels = self.corpus.posts, self.corpus.labels
        if not posts:
            raise SettingsError("the method `stack` reads mail, and Spambase holds only numbers")
        with Filter(":memory:") as live:
            live.learn_posts("fold", "ham", (posts[it] for it in fold.train if not labels[it]))
            live.learn_posts("fold", "spam", (posts[it] for it in fold.train if labels[it]))
            verdicts = live.check_posts("fold", [posts[it] for it in fold.test])
            return np.array([verdict.score for verdict in verdicts])

    def _score(self, family: list[Recipe], fold: Fold) -> Iterator[tuple[Recipe, Array]]:
        """Recipes that differ only in k, votes and the number of attributes."""
        if family[0].learning.method == "stack":
            yield family[0], self._through_filter(fold)
            return
        by_count = sorted(_grouped(family, lambda it: it.learning.attributes), key=_attributes)
        k = max(recipe.learning.k for recipe in family)
        widest = by_count[-1][0]._replace(learning=replace(by_count[-1][0].learning, k=k))
        train, labels, test, terms = self._values(widest, fold)
        counts = [min(_attributes(recipes), terms) for recipes in by_count]
        learner = fit_learner(widest, train, labels, terms)
        if isinstance(learner, Memory) and isinstance(metric := learner.metric, Overlap):
            distances = metric.distances_by_count(test, counts)
            for recipes, count, steps in zip(by_count, counts, distances, strict=True):
                farthest = metric.steps[:count].sum() * metric.unit
                bins = neighbourhood(steps, labels, k, metric.unit, farthest)
                yield from _voted(learner, bins, recipes)
            return
        for recipes, count in zip(by_count, counts, strict=True):
            columns = np.r_[:count, terms : train.shape[1]]
            narrowed = (
                learner if count == terms else fit_learner(widest, train[:, columns], labels, count)
            )
            if isinstance(narrowed, Memory):
                bins = narrowed.neighbourhood(narrowed.metric.distances(test[:, columns]))
                yield from _voted(narrowed, bins, recipes)
            else:
                yield from dict.fromkeys(recipes, narrowed.scores(test[:, columns])).items()


def _voted(
    memory: Memory, bins: Neighbourhood, recipes: Iterable[Recipe]
) -> Iterator[tuple[Recipe, Array]]:
    for it in recipes:
        yield it, memory.within(bins, it.learning.k).scores(it.learning.votes, memory.ham_weight)


def _attributes(recipes: list[Recipe]) -> int:
    return recipes[0].learning.attributes


def _without(recipe: Recipe, *settings: str) -> Recipe:
    return recipe._replace(learning=replace(recipe.learning, **dict.fromkeys(settings)))


def _grouped(recipes: Iterable[Recipe], key: Callable[[Recipe], Hashable]) -> list[list[Recipe]]:
    groups = defaultdict(list)
    for recipe in recipes:
        groups[key(recipe)].append(recipe)
    return list(groups.values())
