"""A list taught real mail, and unseen posts of known strength to send to it."""

import math
import re
import secrets
from functools import cache

from dejaspam import Filter
from tests.kit import LIST, need_stream, scores, teach

_BANDS = {
    "pass": (-50, -3),
    "tag": (1, 3),
    "hold": (3, 99),
    "return": (99, 999),
    "discard": (999, 1e9),
}


@cache
def lessons():
    return need_stream("spamassassin")[::6]


@cache
def _by_action():
    unseen = [raw for _, raw in need_stream("spamassassin")[1::2] if raw.isascii()]
    unseen = [raw for raw in unseen if len(raw) < 20_000 and re.search(rb"\nFrom: .*\w@\w", raw)]
    with Filter(":memory:") as site:
        teach(site, lessons())
        scored = list(zip(scores(site, unseen), unseen, strict=True))
    found = {}
    for action, ends in _BANDS.items():
        low, high = ends if action == "pass" else map(math.log, ends)
        found[action] = [raw for score, raw in scored if low + 0.3 < score < high - 0.3]
    return found


def post_for(action, number=0):
    """A post that reaches this rung of the Postfix guide's ladder, and a mark to know it by."""
    raw, mark = _by_action()[action][number], secrets.token_hex(8).encode()
    raw = raw.partition(b"\n")[2] if raw.startswith(b"From ") else raw
    head, _, body = raw.partition(b"\n\n")
    # The marks of its delivery to the corpus would be taken for a loop, or for a robot's mail.
    head = re.sub(
        rb"(?im)^(delivered-to|return-path|precedence|list-.*?):.*\n([ \t].*\n)*", b"", head + b"\n"
    )
    return b"X-Mark: %b\n%b\n%b" % (mark, head, body), mark


def teach_lists(home, *addresses):
    with Filter(home) as site:
        for address in addresses or [LIST]:
            teach(site, lessons(), address)
