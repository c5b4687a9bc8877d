"""Mail in arrival order through a real filter: score each post, then learn it."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from dejaspam.filtering.filter import Filter
from dejaspam.filtering.results import Verdict
from dejaspam.filtering.settings import ListSettings, Settings
from dejaspam.mail.post import Label, Post, read_post
from dejaspam.mail.sources import Message

_LIST = "replay"


class Arrival(NamedTuple):
    label: Label
    source: str
    post: Post

    @classmethod
    def of(cls, label: Label, message: Message) -> "Arrival":
        return cls(label, message.source, read_post(message.raw))


class Outcome(NamedTuple):
    label: Label
    sender: str
    verdict: Verdict


def merged(ham: Iterable[Message], spam: Iterable[Message]) -> list[Arrival]:
    """Both in order of arrival. A post with no date stays after the one before it."""
    dated = []
    classes: dict[Label, Iterable[Message]] = {"ham": ham, "spam": spam}
    for label, messages in classes.items():
        when = 0
        for message in messages:
            post = read_post(message.raw)
            when = post.arrived or when
            dated.append((when, Arrival(label, message.source, replace(post, headers=b""))))
    return [arrival for _, arrival in sorted(dated, key=lambda pair: pair[0])]


def replay(
    arrivals: Iterable[Arrival],
    settings: ListSettings,
    *,
    delay: int = 0,
    held_after: int | None = None,
) -> Iterator[Outcome]:
    """Each lesson comes `delay` posts late. After `held_after` posts, only held ones are taught."""
    waiting: deque[tuple[Label, list[Post]]] = deque()
    with Filter(":memory:", settings=Settings(defaults=settings)) as live:
        live.make_list(_LIST)
        for number, (label, source, post) in enumerate(arrivals):
            (verdict,) = live.check_posts(_LIST, [post], [source])
            yield Outcome(label, post.sender, verdict)
            seen = held_after is None or number < held_after or verdict.action != "pass"
            waiting.append((label, [replace(post, headers=b"")] if seen else []))
            if len(waiting) > delay and (lesson := waiting.popleft())[1]:
                live.learn_posts(_LIST, *lesson)
