"""Mail and requirements that tests share."""

import json
import re
import shutil

import pytest

from bench import corpora
from dejaspam import read_sources
from dejaspam.gateways import gate

LIST = "bees@example.org"
PASSWORD = "a long password"
SAMPLE = corpora.ROOT / "sample"
HAM = (SAMPLE / "new" / "swarm.eml").read_bytes()
SPAM = (SAMPLE / "new" / "prize.eml").read_bytes()
ARCHIVE = [message.raw for message in read_sources(SAMPLE / "archive.mbox")]
JUNK = [message.raw for message in read_sources(SAMPLE / "spam.mbox")]


def need_corpus(name):
    try:
        return corpora.corpus(name)
    except FileNotFoundError as error:
        pytest.skip(str(error))


def need_stream(name):
    need_corpus(name)
    return [(label, path.read_bytes()) for label, path in corpora.stream(name)]


def need_program(name):
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


def message(body="Hello", subject="Greetings", sender="member@example.org", **headers):
    headers = {
        "From": sender,
        "Date": "Mon, 4 Jan 2027 10:00:00 +0000",
        "Subject": subject,
    } | headers
    lines = [f"{name.replace('_', '-')}: {value}\n" for name, value in headers.items() if value]
    return "".join([*lines, "\n"]).encode() + (body if isinstance(body, bytes) else body.encode())


def multipart(kind, *parts, **headers):
    body = b"".join(b"--%b\n%b\n" % (kind.encode(), part) for part in parts)
    body += b"--%b--\n" % kind.encode()
    return message(body, Content_Type=f"multipart/{kind}; boundary={kind}", **headers)


def json_lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def teach(spam_filter, rows, address=LIST):
    for label in "ham", "spam":
        spam_filter.learn(address, label, corpora.of_label(rows, label))


def scores(spam_filter, mail, address=LIST, **options):
    return [verdict.score for verdict in spam_filter.check_many(address, mail, **options)]


def screen(site, raw, address=LIST, sender=""):
    return gate.screen(site, gate.arrival_at(site, "pipe", address, raw, sender))


def unmarked(raw):
    return re.sub(rb"(?m)^(?:X-Dejaspam-\w+|X-Spam-Status): .*\n(?:[ \t].*\n)*", b"", raw)


def marks(raw):
    """Our headers, by the last word of their names."""
    found = re.findall(rb"(?m)^X-Dejaspam-(\w+): (.*?)\r?$", raw)
    return {name.decode(): value.decode() for name, value in found}
