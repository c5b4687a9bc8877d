"""Hard cases for the default method, which the benchmark reports and the tests hold."""

import random

import numpy as np
from msgspec.structs import replace

from bench.corpora import stream
from dejaspam import Filter
from dejaspam.mail.post import read_post

FOOTER = (
    "\n_______________________________________________\nTalk mailing list\ntalk at example.org\n"
)


def posts(name):
    return [(label, read_post(path.read_bytes())) for label, path in stream(name)]


def divided(rows):
    """Every third message is held out."""
    return [row for number, row in enumerate(rows) if number % 3], rows[::3]


def trial(train, test):
    """The test's labels, and its scores from a list that was taught `train`."""
    with Filter(":memory:") as site:
        for wanted in "ham", "spam":
            site.learn_posts("list", wanted, (post for label, post in train if label == wanted))
        scores = [it.score for it in site.check_posts("list", [post for _, post in test])]
    return np.array([label == "spam" for label, _ in test]), np.array(scores)


def held(labels, scores):
    """The shares of spam and of ham that are held."""
    return np.mean(scores[labels] > 0), np.mean(scores[~labels] > 0)


def errors(labels, scores):
    return int(np.sum((scores > 0) != labels))


def ham_alone(rows, taught=1000, tested=4000):
    places = [place for place, (label, _) in enumerate(rows) if label == "ham"][:taught]
    return trial([rows[place] for place in places], rows[places[-1] + 1 :][:tested])


def changed(rows, wanted, change):
    return [(label, change(post) if label == wanted else post) for label, post in rows]


def decorated(post):
    return replace(post, subject=f"[Talk] {post.subject}", text=post.text + FOOTER)


def in_pipermail(post):
    """Six headers, munged addresses, the first part alone, a prefix and a footer."""
    date = f"{post.when:%a, %d %b %Y %H:%M:%S %z}" if post.when else ""
    lines = [
        f"From: {post.sender.replace('@', ' at ')} ({post.name})",
        f"Date: {date}",
        f"Subject: [Talk] {post.subject}",
        f"In-Reply-To: {post.parent}",
        f"References: {post.parent}",
        f"Message-ID: {post.message_id}",
        "",
        post.text.partition("\f")[0].replace("@", " at ") + FOOTER,
    ]
    return read_post("\n".join(lines).encode())


def disguises(train):
    """Ways to hide spam, with the help of real posts that the list was taught."""
    real = [post for label, post in train if label == "ham" and len(post.text) > 500]
    pick = random.Random(0).choice
    cyrillic = str.maketrans("aceopx", "асеорх")

    def forged(post):
        it = pick(real)
        return replace(
            post, sender=it.sender, name=it.name, subject=f"Re: {it.subject}", parent=it.message_id
        )

    return {
        "As it came": lambda post: post,
        "Look-alike letters": lambda post: replace(post, text=post.text.translate(cyrillic)),
        "Zero-width characters": lambda post: replace(post, text=post.text.replace("e", "e\u200b")),
        "Two real posts after it": lambda post: replace(
            post, text=f"{post.text}\n{pick(real).text}\n{pick(real).text}"
        ),
        "A real post before it": lambda post: replace(post, text=f"{pick(real).text}\n{post.text}"),
        "A member's name and thread": forged,
    }
