"""The mail that a `Filter` is given, a batch at a time."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import TypeVar

from dejaspam.batching import batched
from dejaspam.mail.identity import identity
from dejaspam.mail.post import Post, read_post, read_posts
from dejaspam.mail.sources import Message
from dejaspam.parallel import in_processes

Mail = bytes | Message
Keyed = tuple[bytes, Post]

_Result = TypeVar("_Result")
_BATCH_BYTES = 2 << 20


def messages(mail: Mail | Iterable[Mail]) -> Iterator[Message]:
    for item in [mail] if isinstance(mail, bytes | Message) else mail:
        if not isinstance(item, bytes | Message):
            raise TypeError("mail must be bytes, or messages from `read_sources`")
        yield item if isinstance(item, Message) else Message("", item)


def in_batches(
    work: Callable[[list[Message]], list[_Result]], mail: Mail | Iterable[Mail], processes: int
) -> Iterator[_Result]:
    batches = batched(messages(mail), _BATCH_BYTES, lambda message: len(message.raw) + 2000)
    return chain.from_iterable(in_processes(work, batches, processes))


def read_keyed(mail: Mail | Iterable[Mail], split_digests: bool, processes: int) -> Iterator[Keyed]:
    def read(batch: list[Message]) -> list[Keyed]:
        posts = (read_posts(raw) if split_digests else [read_post(raw)] for _, raw in batch)
        return list(with_keys(chain.from_iterable(posts)))

    return in_batches(read, mail, processes)


def with_keys(posts: Iterable[Post]) -> Iterator[Keyed]:
    return ((identity(post), post) for post in posts)
