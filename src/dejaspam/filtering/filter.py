"""The public `Filter`."""

import os
import secrets
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Self

from dejaspam.batching import batched
from dejaspam.errors import DejaspamError, NotFoundError, StoreError
from dejaspam.filtering import policy
from dejaspam.filtering.cache import Cache
from dejaspam.filtering.fitting import Fitted, Progress
from dejaspam.filtering.models import Models
from dejaspam.filtering.results import Explanation, Learnt, ListStatus, Neighbour, Verdict
from dejaspam.filtering.settings import Recipe, Settings, read_settings
from dejaspam.home import default_home
from dejaspam.mail.identity import identity
from dejaspam.mail.post import Label, Post, read_post, read_posts, sender_address
from dejaspam.mail.sources import Message
from dejaspam.store import transfer
from dejaspam.store.database import Database
from dejaspam.store.examples import Example, Examples
from dejaspam.store.lessons import SITE, Change, Lesson
from dejaspam.store.schema import examples

Mail = bytes | Message

_BATCH_BYTES = 2 << 20
_NEIGHBOURS = 20
_WORDS = 20


class Filter:
    """The lists in one home folder. Threads and processes may share a home."""

    def __init__(
        self,
        home: str | os.PathLike[str] | None = None,
        *,
        settings: Settings | None = None,
        progress: Progress | None = None,
    ) -> None:
        """Open `home`, by default `DEJASPAM_HOME`. A home of `:memory:` keeps nothing.

        `settings` stand in for its `config.toml`, and `progress` is told how a fit is going.
        """
        self.home = Path(home or default_home())
        self._cache = None
        if home == ":memory:":
            self.settings = settings or Settings()
            self.database = Database(":memory:")
        else:
            self.settings = settings or read_settings(self.home / "config.toml")
            self.database = _open(self.home, self.settings)
            self._cache = Cache(self.home / "models")
        self.examples = Examples(self.database)
        self.models = Models(self.examples, self._cache, progress)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.database.close()

    def learn(
        self,
        address: str,
        label: Label,
        mail: Mail | Iterable[Mail],
        *,
        teacher: str = "",
        split_digests: bool = True,
    ) -> Learnt:
        """Teach a list, which is made if it is new. The address `SITE` teaches every list spam."""
        return self.learn_posts(address, label, _posts(mail, split_digests), teacher=teacher)

    def learn_posts(
        self, address: str, label: Label, posts: Iterable[Post], *, teacher: str = ""
    ) -> Learnt:
        address = _address(address)
        if label not in ("ham", "spam"):
            raise DejaspamError(f"a label is ham or spam, not {label!r}")
        if address == SITE and label == "ham":
            raise DejaspamError("only spam can be taught site-wide")
        lesson = Lesson(label, teacher, int(time.time()), secrets.token_hex(6))
        tally: Counter[str] = Counter()
        try:
            for batch in batched(posts, 4 * _BATCH_BYTES, lambda post: len(post.text) + 4000):
                keyed = [(identity(post), post, [lesson]) for post in batch if post.readable]
                bulk = tally.total() + len(batch) > 1
                tally["unreadable"] += len(batch) - len(keyed)
                with self.database.transaction() as connection:
                    change = Change(connection)
                    tally += change.teach(change.list_id(address), keyed, bulk=bulk)
        except DejaspamError as error:
            if kept := tally["new"] + tally["moved"]:
                error.args = (
                    f"{error} (the {kept:,} taught before that are batch {lesson.batch})",
                )
            raise
        return Learnt(lesson.batch, **tally)

    def forget(
        self, address: str, mail: Mail | Iterable[Mail], *, split_digests: bool = True
    ) -> int:
        """Remove these messages from a list's examples, and say how many it had."""
        list_id = self.list_id(address)
        keys = [identity(post) for post in _posts(mail, split_digests)]
        with self._forgetting(address) as change:
            return sum(change.forget(list_id, examples.c.key.in_(it)) for it in batched(keys, 500))

    def forget_batch(self, address: str, batch: str) -> int:
        """Undo a `learn`: what it added is removed, and what it moved goes back."""
        list_id = self.list_id(address)
        with self._forgetting(address) as change:
            if not (undone := change.undo(list_id, batch.lower())):
                raise NotFoundError(f"{address} has no examples from batch {batch}")
        return undone

    def forget_sender(self, sender: str, address: str | None = None) -> int:
        """Remove a sender's examples from one list, or from all."""
        list_id = None if address is None else self.list_id(address)
        with self._forgetting(address) as change:
            return change.forget(list_id, examples.c.sender == sender_address(sender))

    def check(self, address: str, mail: Mail, *, cost: float = 1, **settings: object) -> Verdict:
        """Score one message. `settings`, such as `method`, stand in for the list's own."""
        return next(self.check_many(address, [mail], cost=cost, **settings))

    def check_many(
        self, address: str, mail: Iterable[Mail], *, cost: float = 1, **settings: object
    ) -> Iterator[Verdict]:
        """Verdicts in order, as a stream. It is much quicker than a `check` for each."""
        fitted = self.model(address, cost, settings)

        def verdicts(batch: list[Message]) -> list[Verdict]:
            posts = [read_post(message.raw) for message in batch]
            return [
                _verdict(message.source, post, score, cost, fitted)
                for message, post, score in zip(batch, posts, fitted.scores(posts), strict=True)
            ]

        batches = batched(_messages(mail), _BATCH_BYTES, lambda message: len(message.raw) + 2000)
        return chain.from_iterable(map(verdicts, batches))

    def check_post(self, address: str, post: Post, source: str = "") -> Verdict:
        fitted = self.model(address, 1, {})
        return _verdict(source, post, fitted.scores([post])[0], 1, fitted)

    def explain(
        self, address: str, mail: Mail, *, cost: float = 1, **settings: object
    ) -> Explanation:
        """The verdict, the nearest remembered posts and the words that mattered most."""
        fitted, (message,) = self.model(address, cost, settings), _messages(mail)
        post = read_post(message.raw)
        score, reasons = fitted.scores([post])[0], fitted.reasons(post)
        distances = dict(islice(reasons.neighbours, _NEIGHBOURS))
        nearest = self.examples.fetch(list(distances), fitted.basis.view.own)
        return Explanation(
            _verdict(message.source, post, score, cost, fitted),
            tuple(_neighbour(example, distances[example.id]) for example in nearest),
            tuple(sorted(reasons.words, key=lambda word: -abs(word.weight))[:_WORDS]),
            tuple(reasons.steps),
        )

    def status(self) -> list[ListStatus]:
        """Every list, and `SITE` if it has been taught."""
        counts, found = self.examples.counts(), []
        for address, id in self.examples.lists().items():
            ham, spam = counts.get((id, "ham"), 0), counts.get((id, "spam"), 0)
            note = "site-wide spam" if address == SITE else policy.readiness(ham, spam)
            found.append(ListStatus(address, ham, spam, note))
        return found

    def export(self, address: str | None = None) -> Iterator[bytes]:
        """The site or one list as JSON Lines."""
        if address is not None:
            self.list_id(address)
        return transfer.export_lines(self.database, address and _address(address))

    def import_(self, lines: Iterable[bytes], name: str = "the input") -> Counter[str]:
        """Add what `export` gave, and count what was `new`, `known` and `moved`."""
        return transfer.import_lines(self.database, lines, name)

    def model(self, address: str, cost: float, settings: Mapping[str, object]) -> Fitted:
        address = _address(address)
        learning = self.settings.of(address).learning
        if (view := self.examples.view(address, self.settings.sharers)) is None:
            raise self._unknown(address)
        recipe = Recipe.at(learning.changed(settings) if settings else learning, cost)
        return self.models.current(address, view, recipe)

    def make_list(self, address: str) -> None:
        with self.database.transaction() as connection:
            Change(connection).list_id(_address(address))

    def list_id(self, address: str) -> int:
        if (found := self.examples.lists().get(_address(address))) is None:
            raise self._unknown(address)
        return found

    def _unknown(self, address: str) -> NotFoundError:
        known = [name for name in self.examples.lists() if name != SITE]
        more = f" and {len(known) - 20:,} more" if len(known) > 20 else ""
        hint = f"known lists: {', '.join(known[:20])}{more}" if known else "`learn` makes the first"
        missing = "no site-wide spam" if address == SITE else f"no list {address}"
        return NotFoundError(f"there is {missing} in {self.home} ({hint})")

    @contextmanager
    def _forgetting(self, address: str | None) -> Iterator[Change]:
        with self.database.transaction() as connection:
            yield Change(connection)
        if self._cache:
            name = address and _address(address)
            self._cache.clear(None if name in (SITE, *self.settings.sharers) else name)


def _open(home: Path, settings: Settings) -> Database:
    file = home / "dejaspam.sqlite3"
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not settings.database and not file.exists():
            file.touch(mode=0o600)
    except OSError as error:
        raise StoreError(f"cannot keep state in {home}: {error.strerror}") from None
    return Database(settings.database or file)


def _address(address: str) -> str:
    name = address.strip().lower()
    if not name or len(name) > 254 or " " in name or not name.isprintable():
        raise DejaspamError(f"{address[:80]!r} is not a list's address")
    return name


def _messages(mail: Mail | Iterable[Mail]) -> Iterator[Message]:
    for item in [mail] if isinstance(mail, bytes | Message) else mail:
        if not isinstance(item, bytes | Message):
            raise TypeError("mail must be bytes, or messages from `read_sources`")
        yield item if isinstance(item, Message) else Message("", item)


def _posts(mail: Mail | Iterable[Mail], split_digests: bool) -> Iterator[Post]:
    for message in _messages(mail):
        yield from read_posts(message.raw) if split_digests else [read_post(message.raw)]


def _verdict(source: str, post: Post, score: float, cost: float, fitted: Fitted) -> Verdict:
    score = 0.0 if post.problem else score
    action, reason = policy.decide(score, post, fitted.basis)
    label: Label = "spam" if score > fitted.basis.recipe.threshold(cost) else "ham"
    calibrated = policy.is_calibrated(post, fitted.basis)
    return Verdict(source, post.message_id, post.subject, score, label, action, reason, calibrated)


def _neighbour(example: Example, distance: float) -> Neighbour:
    if example.shared:
        return Neighbour("spam", float(distance), shared=True)
    post = example.post
    return Neighbour(example.label, float(distance), False, post.when, post.sender, post.subject)
