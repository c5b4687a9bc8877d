"""The public `Filter`."""

import os
import secrets
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Self

from dejaspam.batching import batched
from dejaspam.errors import AddressError, DejaspamError, NotFoundError, StoreError, UnknownListError
from dejaspam.filtering.cache import Cache
from dejaspam.filtering.fitting import Progress
from dejaspam.filtering.models import Models
from dejaspam.filtering.policy import Judge, readiness
from dejaspam.filtering.reading import Keyed, Mail, in_batches, messages, read_keyed, with_keys
from dejaspam.filtering.results import Explanation, Learnt, ListStatus, Neighbour, Verdict
from dejaspam.filtering.settings import Recipe, Settings, read_settings
from dejaspam.home import default_home
from dejaspam.mail.identity import identity
from dejaspam.mail.post import Label, Post, read_post, sender_address
from dejaspam.mail.sources import Message
from dejaspam.store import transfer
from dejaspam.store.database import Database
from dejaspam.store.examples import Example, Examples
from dejaspam.store.lessons import SITE, Change, Lesson
from dejaspam.store.log import Log
from dejaspam.store.quarantine import Quarantine
from dejaspam.store.queue import Queue
from dejaspam.store.schema import examples

_COMMIT_BYTES = 8 << 20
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
        processes: int = 1,
    ) -> None:
        """Open `home`, by default `DEJASPAM_HOME`. A home of `:memory:` keeps nothing.

        `settings` stand in for its `config.toml`, and `progress` is told how a fit is going.
        With several `processes`, bulk work forks, which suits only a program with no other threads.
        """
        self._processes = processes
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
        self.log = Log(self.database)
        self.queue = Queue(self.database)
        self.quarantine = Quarantine(self.database)
        self.models = Models(self.examples, self._cache, progress, self.settings.model_mib)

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
        posts = read_keyed(mail, split_digests, self._processes)
        return self._teach(address, label, posts, teacher)

    def learn_posts(
        self, address: str, label: Label, posts: Iterable[Post], *, teacher: str = ""
    ) -> Learnt:
        return self._teach(address, label, with_keys(posts), teacher)

    def _teach(self, address: str, label: Label, posts: Iterable[Keyed], teacher: str) -> Learnt:
        address = self.address(address)
        if label not in ("ham", "spam"):
            raise DejaspamError(f"a label is ham or spam, not {label!r}")
        if address == SITE and label == "ham":
            raise DejaspamError("only spam can be taught site-wide")
        lesson = Lesson(label, teacher, int(time.time()), secrets.token_hex(6))
        tally: Counter[str] = Counter()
        try:
            for batch in batched(posts, _COMMIT_BYTES, lambda it: len(it[1].text) + 4000):
                keyed = [(key, post, [lesson]) for key, post in batch if post.readable]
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
        keyed = read_keyed(mail, split_digests, self._processes)
        return self.forget_posts(address, (post for _, post in keyed))

    def forget_posts(self, address: str, posts: Iterable[Post]) -> int:
        list_id, keys = self.list_id(address), [identity(post) for post in posts]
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
        """Erase a sender's examples and log lines from one list, or from all. Counts examples."""
        list_id = None if address is None else self.list_id(address)
        self.log.erase(sender_address(sender), self.scope(address))
        with self._forgetting(address) as change:
            return change.forget(list_id, examples.c.sender == sender_address(sender))

    def check(self, address: str, mail: Mail, *, cost: float = 1, **settings: object) -> Verdict:
        """Score one message. `settings`, such as `method`, stand in for the list's own."""
        return next(self.check_many(address, [mail], cost=cost, **settings))

    def check_many(
        self, address: str, mail: Iterable[Mail], *, cost: float = 1, **settings: object
    ) -> Iterator[Verdict]:
        """Verdicts in order, as a stream. It is much quicker than a `check` for each."""
        judge = self.judge(address, cost, settings)

        def verdicts(batch: list[Message]) -> list[Verdict]:
            return judge.verdicts([read_post(it.raw) for it in batch], [it.source for it in batch])

        return in_batches(verdicts, mail, self._processes)

    def check_posts(
        self, address: str, posts: Sequence[Post], sources: Iterable[str] = ()
    ) -> list[Verdict]:
        return self.judge(address).verdicts(posts, sources)

    def explain(
        self, address: str, mail: Mail, *, cost: float = 1, **settings: object
    ) -> Explanation:
        """The verdict, the nearest remembered posts and the words that mattered most."""
        (message,) = messages(mail)
        judge = self.judge(address, cost, settings)
        return self.explain_post(judge, read_post(message.raw), message.source)

    def explain_post(self, judge: Judge, post: Post, source: str = "") -> Explanation:
        reasons = judge.fitted.reasons(post)
        distances = dict(islice(reasons.neighbours, _NEIGHBOURS))
        nearest = self.examples.fetch(list(distances), judge.fitted.basis.view.own)
        return Explanation(
            judge.verdicts([post], [source])[0],
            tuple(_neighbour(example, distances[example.id]) for example in nearest),
            tuple(sorted(reasons.words, key=lambda word: -abs(word.weight))[:_WORDS]),
            tuple(reasons.steps),
        )

    def status(self, *addresses: str) -> list[ListStatus]:
        """These lists, or else every list, and `SITE` if it has been taught."""
        lists, found = self.examples.lists(), []
        if wanted := set(map(self.address, addresses)):
            lists = {address: id for address, id in lists.items() if address in wanted}
        counts = self.examples.counts(lists.values())
        for address, id in lists.items():
            ham, spam = counts.get((id, "ham"), 0), counts.get((id, "spam"), 0)
            note = "site-wide spam" if address == SITE else readiness(ham, spam)
            found.append(ListStatus(address, ham, spam, note))
        return found

    def export(self, address: str | None = None) -> Iterator[bytes]:
        """The site or one list as JSON Lines."""
        if address is not None:
            self.list_id(address)
        return transfer.export_lines(self.database, address and self.address(address))

    def import_(self, lines: Iterable[bytes], name: str = "the input") -> Counter[str]:
        """Add what `export` gave, and count what was `new`, `known` and `moved`."""
        return transfer.import_lines(self.database, lines, name)

    def judge(
        self, address: str, cost: float = 1, settings: Mapping[str, object] | None = None
    ) -> Judge:
        """A list's model, brought up to date, with its policy."""
        own = self.settings.of(address := self.address(address))
        recipe = Recipe.at(own.learning.changed(settings) if settings else own.learning, cost)
        if (fitted := self.models.current(address, self.settings.sharers, recipe)) is None:
            raise self._unknown(address)
        return Judge(fitted, own, cost)

    def gatekeeper(self, address: str) -> Judge:
        """The judge of a list's live mail. A table in the settings is enough to make the list."""
        if address in self.settings.lists and not self.examples.view(address, ()):
            self.make_list(address)
        return self.judge(address, self.settings.of(address).ladder.get("hold", 1))

    def address(self, name: str) -> str:
        """A list's address as it is stored, from any spelling or alias."""
        address = self.settings.address_of(name)
        if not address or len(address) > 254 or " " in address or not address.isprintable():
            raise AddressError(f"{name[:80]!r} is not a list's address")
        return address

    def scope(self, name: str | None) -> list[str] | None:
        """One list, or every list, as the log and the quarantine take it."""
        return None if name is None else [self.address(name)]

    def addresses(self) -> set[str]:
        """The lists that have been taught, or have a table in the settings."""
        return {*self.examples.lists(), *self.settings.lists} - {SITE}

    def expire(self) -> None:
        """Drop what the log and the quarantine have kept for long enough."""
        self.quarantine.expire(self.settings.quarantine_days)
        self.log.expire(self.settings.log_days)

    def make_list(self, address: str) -> None:
        with self.database.transaction() as connection:
            Change(connection).list_id(self.address(address))

    def list_id(self, address: str) -> int:
        if (found := self.examples.lists().get(self.address(address))) is None:
            raise self._unknown(address)
        return found

    def _unknown(self, address: str) -> UnknownListError:
        known = [name for name in self.examples.lists() if name != SITE]
        more = f" and {len(known) - 20:,} more" if len(known) > 20 else ""
        hint = f"known lists: {', '.join(known[:20])}{more}" if known else "`learn` makes the first"
        missing = "no site-wide spam" if address == SITE else f"no list {address}"
        return UnknownListError(f"there is {missing} in {self.home} ({hint})")

    @contextmanager
    def _forgetting(self, address: str | None) -> Iterator[Change]:
        with self.database.transaction() as connection:
            yield Change(connection)
        self.database.scrub()
        if self._cache:
            name = address and self.address(address)
            self._cache.clear(None if name in (SITE, *self.settings.sharers) else name)


def _open(home: Path, settings: Settings) -> Database:
    file = home / "dejaspam.sqlite3"
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not settings.database and not file.exists():
            file.touch(mode=0o600)
        if not settings.database and not os.access(home, os.W_OK):  # SQLite's readers write too.
            raise StoreError(f"cannot keep state in {home}: it is read-only for this user")
    except OSError as error:
        raise StoreError(f"cannot keep state in {home}: {error.strerror}") from None
    return Database(settings.database or file)


def _neighbour(example: Example, distance: float) -> Neighbour:
    if example.shared:
        return Neighbour("spam", float(distance), shared=True)
    post = example.post
    return Neighbour(example.label, float(distance), False, post.when, post.sender, post.subject)
