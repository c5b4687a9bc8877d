"""Signs of spam, or of conversation, that hold on most lists. Each is larger for spam."""

import math
import re

from dejaspam.mail.post import Post

TRAITS = (
    "exclamations",
    "reader",
    "brevity",
    "shouting",
    "quotes",
    "replies",
    "numbered",
    "stranger",
)

_HEAD = 2000
_NUMBERED = re.compile(r"[^@\d]*\d")


def traits(post: Post) -> tuple[float, ...]:
    text, subject = post.text[:_HEAD], post.subject
    per_thousand = 1000 / (len(text) + 200)
    site = post.sender.rpartition("@")[2].rpartition(".")[0].rpartition(".")[2]
    return (
        min(math.sqrt((subject.count("!") + text.count("!")) * per_thousand), 4),
        math.sqrt((text.count("you") + text.count("You")) * per_thousand),
        7 - math.log(min(len(post.text), 8000) + 50),
        subject.isupper(),
        -("\n>" in text or "wrote:" in text),
        -bool(post.parent),
        bool(_NUMBERED.match(post.sender)),
        bool(post.message_id) and site not in post.message_id.lower(),  # Made at another site.
    )
