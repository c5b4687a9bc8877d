"""As much mail as is wanted, from real messages with new dates and some new words."""

import random
from email.utils import formatdate
from itertools import cycle, islice

from bench.corpora import as_mbox


def mutants(rows, count, seed=0):
    draw = random.Random(seed)
    for label, raw in islice(cycle(draw.sample(rows, len(rows))), count):
        raw = raw.partition(b"\n")[2] if raw.startswith(b"From ") else raw
        head, _, body = raw.partition(b"\n\n")
        words = [word for word in body[:1500].split() if word.isalpha()]
        for word in draw.sample(words, min(5, len(words))):
            body = body.replace(b" %b " % word, b" %b%x " % (word, draw.getrandbits(12)))
        date = formatdate(draw.randrange(10**9, 17 * 10**8)).encode()
        yield label, b"Date: %b\n%b\n\n%b" % (date, head, body)


def write_mutants(folder, rows, count):
    """The files that `teach_dejaspam` reads."""
    with (folder / "ham").open("wb") as ham, (folder / "spam").open("wb") as spam:
        for label, raw in mutants(rows, count):
            (ham if label == "ham" else spam).write(as_mbox([raw]))
    (folder / "one").write_bytes(rows[0][1])
