"""`config.toml`: the site's settings, and each list's over the site's defaults."""

import math
import tomllib
from collections.abc import Mapping
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self, TypeVar, get_args

import msgspec
from msgspec import Meta, Struct

from dejaspam.errors import SettingsError
from dejaspam.filtering.results import Action

Method = Literal["stack", "memory", "bayes", "tree", "rules"]
METHODS: tuple[Method, ...] = get_args(Method)
_Table = TypeVar("_Table", bound=Struct)
_Rung = Annotated[float, Meta(gt=0, le=1e9)] | bool  # A cost, the usual cost, or off.
_Address = Annotated[str, Meta(pattern=r"(?a)^[\w.+=-]+@[\w.-]+\Z", max_length=254)]
_Url = Annotated[str, Meta(pattern=r"(?a)^https?://[\w.:\[\]-]+[\w./~-]*\Z")]
_Days = Annotated[int, Meta(ge=1, le=36500)]
_USUAL_COSTS: dict[Action, float] = {"tag": 1, "hold": 1, "return": 9, "discard": 999}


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
        return _convert(msgspec.to_builtins(self) | given, type(self), "")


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


class ListSettings(Learning, frozen=True, dict=True):
    tag: _Rung = False
    hold: _Rung = True
    return_: _Rung = msgspec.field(default=False, name="return")
    discard: _Rung = False
    shadow: bool = False
    moderator: _Address | None = None
    aliases: tuple[str, ...] = ()
    release_command: tuple[str, ...] = ()
    share_spam: bool = False

    def __post_init__(self) -> None:
        for (low, cheap), (high, dear) in pairwise(self.ladder.items()):
            if cheap >= dear:
                raise ValueError(
                    f"`{low}` at {cheap:g} can never win, since `{high}` is at {dear:g}: "
                    f"raise `{high}`, or set one of them to false"
                )
        if self.return_ and not self.moderator:
            raise ValueError("`return` needs `moderator`, the address that senders are sent to")

    @cached_property
    def ladder(self) -> dict[Action, float]:
        """The cost of each rung that is on, mildest first."""
        costs = self.tag, self.hold, self.return_, self.discard
        rungs = zip(_USUAL_COSTS.items(), costs, strict=True)
        return {action: usual if cost is True else cost for (action, usual), cost in rungs if cost}

    @cached_property
    def learning(self) -> Learning:
        return Learning(*(getattr(self, name) for name in Learning.__struct_fields__))


class Web(Struct, frozen=True, forbid_unknown_fields=True):
    url: _Url = "http://127.0.0.1:8025"  # Where moderators reach the page.
    digest_from: _Address | None = None


class Mailman(Struct, frozen=True, forbid_unknown_fields=True):
    password: str
    user: str = "restadmin"
    url: _Url = "http://localhost:8001"


class Settings(Struct, frozen=True, forbid_unknown_fields=True, dict=True):
    database: Annotated[str, Meta(pattern=r"^postgres(ql)?://")] | None = None
    smtp: Annotated[str, Meta(pattern=r"^\S+:\d{1,5}$")] = "localhost:25"
    log_days: _Days = 30
    quarantine_days: _Days = 30
    model_mib: Annotated[int, Meta(ge=1)] = 1024
    spamd_tell: bool = False
    web: Web = Web()
    mailman: Mailman | None = None
    defaults: ListSettings = ListSettings()
    lists: dict[str, ListSettings] = {}

    def of(self, address: str) -> ListSettings:
        return self.lists.get(address, self.defaults)

    def address_of(self, name: str) -> str:
        """The list that an alias or a spamd user stands for, or else `name` as an address."""
        name = name.strip().lower()
        return self.aliases.get(name, name)

    @cached_property
    def aliases(self) -> dict[str, str]:
        return {name.lower(): address for address, it in self.lists.items() for name in it.aliases}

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
    for key in "share_spam", "aliases":
        if getattr(settings.defaults, key):
            raise SettingsError(f"{path}: `{key}` is each list's own choice, and has no default")
    if not isinstance(tables, dict) or not all(isinstance(it, dict) for it in tables.values()):
        raise SettingsError(f'{path}: each list needs a table such as [lists."dev@example.org"]')
    for address, table in tables.items():
        values = document.get("defaults", {}) | table
        where = f'{path}: [lists."{address}"]: '
        if address.lower() in settings.lists:
            raise SettingsError(f"{where}this list has two tables")
        settings.lists[address.lower()] = _convert(values, ListSettings, where)
    for address, own in settings.lists.items():
        for alias in map(str.lower, own.aliases):
            if settings.aliases[alias] != address or alias in settings.lists.keys() - {address}:
                raise SettingsError(f"{path}: `aliases`: {alias} stands for two lists")
    return settings


def _convert(values: Mapping[str, Any], kind: type[_Table], where: str) -> _Table:
    try:
        return msgspec.convert(values, kind)
    except msgspec.ValidationError as error:
        problem, _, key = str(error).partition(" - at `$.")
        problem = problem.replace("Object contains unknown field", "there is no setting")
        problem = problem.replace("Invalid enum value", "it cannot be")
        problem = problem.replace("Object missing required field", "it needs")
        place = f"`{key}: " if key else ""
        raise SettingsError(f"{where}{place}{problem[0].lower()}{problem[1:]}") from None
