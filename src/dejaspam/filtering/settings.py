"""`config.toml`: the site's settings, and each list's over the site's defaults."""

import math
import tomllib
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self, TypeVar, get_args

import msgspec
from msgspec import Meta, Struct

from dejaspam.errors import SettingsError

Method = Literal["stack", "memory", "bayes", "tree", "rules"]
METHODS: tuple[Method, ...] = get_args(Method)
_Table = TypeVar("_Table", bound=Struct)


class Learning(Struct, frozen=True, forbid_unknown_fields=True):
    """What a model depends on besides its examples. The numbers are the first paper's best."""

    method: Method = "stack"
    k: Annotated[int, Meta(ge=1, le=1000)] = 8
    attributes: Annotated[int, Meta(ge=1, le=8000)] = 600
    weighting: Literal["equal", "ig", "gain-ratio", "chi-squared", "shared-variance"] = "ig"
    votes: Annotated[str, Meta(pattern=r"^(majority|linear|dudani|1/d(\^[1-9]\d?)?)$")] = "1/d^3"
    language: str = "en"
    values: Literal["binary", "tf", "tfidf"] = "binary"
    phrases: bool = False
    traits: bool = False
    features: Literal["words", "heuristics", "both"] = "words"
    heuristics: Literal["spambase", "extended"] = "spambase"
    bias: Literal["threshold", "weight", "downsample"] = "threshold"

    def changed(self, changes: Mapping[str, object]) -> Self:
        """A checked copy. A change of `None` is no change."""
        given = {key: value for key, value in changes.items() if value is not None}
        return _convert(msgspec.structs.asdict(self) | given, type(self), "")


class Recipe(NamedTuple):
    """All that a model is made from, apart from its examples."""

    learning: Learning
    cost: float = 1  # The λ that training is biased by.

    @classmethod
    def at(cls, learning: Learning, cost: float) -> "Recipe":
        if not 0 < cost < math.inf:
            raise SettingsError(f"a cost must be a number above 0, not {cost}")
        if learning.method == "stack":  # It has no settings, and takes cost by threshold alone.
            return cls(Learning())
        return cls(learning, 1 if learning.bias == "threshold" else cost)

    def threshold(self, cost: float) -> float:
        """Spam at cost λ is a score above ln λ, or above 0 if training took the cost in already."""
        return rounded(math.log(cost)) if self.learning.bias == "threshold" else 0.0


def rounded(score: float) -> float:
    """Scores and thresholds are rounded alike, so that odds of exactly λ are not spam."""
    return round(score, 9) + 0.0


class ListSettings(Learning, frozen=True):
    share_spam: bool = False

    @property
    def learning(self) -> Learning:
        return Learning(*(getattr(self, name) for name in Learning.__struct_fields__))


class Settings(Struct, frozen=True, forbid_unknown_fields=True, dict=True):
    database: Annotated[str, Meta(pattern=r"^postgres(ql)?://")] | None = None
    defaults: ListSettings = ListSettings()
    lists: dict[str, ListSettings] = {}

    def of(self, address: str) -> ListSettings:
        return self.lists.get(address, self.defaults)

    @cached_property
    def sharers(self) -> list[str]:
        return [address for address, settings in self.lists.items() if settings.share_spam]


def read_settings(path: Path) -> Settings:
    """The settings in `path`, which need not exist."""
    try:
        document = tomllib.loads(path.read_text("utf-8-sig"))
    except (FileNotFoundError, NotADirectoryError):
        return Settings()
    except (OSError, ValueError) as error:
        raise SettingsError(f"{path}: {error}") from None
    tables = document.pop("lists", {})
    settings = _convert(document, Settings, f"{path}: ")
    if settings.defaults.share_spam:
        raise SettingsError(f"{path}: `share_spam` is each list's own choice, and has no default")
    if not isinstance(tables, dict) or not all(isinstance(it, dict) for it in tables.values()):
        raise SettingsError(f'{path}: each list needs a table such as [lists."dev@example.org"]')
    for address, table in tables.items():
        values = document.get("defaults", {}) | table
        where = f'{path}: [lists."{address}"]: '
        if address.lower() in settings.lists:
            raise SettingsError(f"{where}this list has two tables")
        settings.lists[address.lower()] = _convert(values, ListSettings, where)
    return settings


def _convert(values: Mapping[str, Any], kind: type[_Table], where: str) -> _Table:
    try:
        return msgspec.convert(values, kind)
    except msgspec.ValidationError as error:
        problem, _, key = str(error).partition(" - at `$.")
        problem = problem.replace("Object contains unknown field", "there is no setting")
        problem = problem.replace("Invalid enum value", "it cannot be")
        place = f"`{key}: " if key else ""
        raise SettingsError(f"{where}{place}{problem[0].lower()}{problem[1:]}") from None
