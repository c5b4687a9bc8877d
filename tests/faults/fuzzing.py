"""What must hold for any input to our parsers. `make fuzz` searches with atheris."""

import asyncio
import email
import struct
from functools import cache

from dejaspam import Filter
from dejaspam.filtering.settings import Settings
from dejaspam.gateways import milter, spamd
from dejaspam.gateways.clients import Client, Clients, ProtocolError
from dejaspam.gateways.service import Service
from dejaspam.mail import marking, mbox
from dejaspam.mail.decoration import Decoration
from dejaspam.mail.identity import identity
from dejaspam.mail.post import Post, read_post
from tests.kit import ARCHIVE, HAM, JUNK, LIST, SPAM, multipart


@cache
def service():
    site = Filter(":memory:", settings=Settings(spamd_tell=True))
    site.learn(LIST, "ham", ARCHIVE)
    site.learn(LIST, "spam", JUNK)
    (made := Service(site)).watch()
    return made


class Scripted(Client):
    def __init__(self, data):
        super().__init__(Clients(), None, None)
        self._pieces = (data[start : start + 61] for start in range(0, len(data), 61))
        self.replies = b""

    async def read(self):
        return next(self._pieces, b"")

    async def write(self, *pieces):
        self.replies += b"".join(pieces)


def replies(protocol, data):
    client = Scripted(data)
    try:
        asyncio.run(protocol.converse(service(), client))
    except ProtocolError:
        assert protocol is milter
    service().write_log()
    assert b"the filter failed" not in client.replies
    return client.replies


def fuzz_mbox(data):
    head = b"From a Thu Jan  1 00:00:00 1970\nSubject: first\n"
    whole = list(mbox.split([head + data]))
    assert whole == list(mbox.split([head, *(data[n : n + 7] for n in range(0, len(data), 7))]))
    rest = head + data
    for raw in whole:  # Nothing is left out but `From ` lines.
        envelope, _, rest = rest.partition(b"\n")
        assert envelope.startswith(b"From ") and rest.startswith(raw)
        rest = rest[len(raw) :]
    assert not rest


def fuzz_spamd(data):
    assert replies(spamd, data)[:10] in (b"", b"SPAMD/1.5 ")


def fuzz_milter(data):
    pending = bytearray(replies(milter, data))
    assert all(command in b"Ocadimy" for command, _ in milter.packets(pending))
    assert not pending


def fuzz_decoration(data):
    subject, _, text = data.decode(errors="replace").partition("\n")
    posts = [
        Post(f"{n}@example.org", subject=f"{subject} {n}", text=f"{n}\n{text}") for n in range(4)
    ]
    plain = Decoration.of(posts).strip(posts[0])
    assert len(plain.text) <= 4 * len(posts[0].text)


def fuzz_message(data):
    post = read_post(data)
    identity(post)
    assert "\0" not in f"{post.text}{post.subject}{post.name}{post.attachments}".encode().decode()
    head = marking.head_of(data)
    marked = marking.marked(head, [("X-Dejaspam-Action", "hold")]) + data[len(head) :]
    fields = email.message_from_bytes(marked.replace(b"\r", b"")).get_all("X-Dejaspam-Action", [])
    assert not any(str(field).startswith("pass") for field in fields) or b"\r" in data


def packets(*bodies):
    return b"".join(struct.pack(">I", len(body)) + body for body in bodies)


def request(verb, more=b""):
    return b"%b SPAMC/1.5\r\nUser: %b\r\n%b\r\n%b" % (verb, LIST.encode(), more, SPAM)


SEEDS = {
    fuzz_mbox: [b"\nwords\nFrom b Thu Jan  1 00:00:00 1970\nTo: a\n\nFrom here\n\nFrom c\nTo: d\n"],
    fuzz_spamd: [
        request(b"HEADERS", b"Content-length: %d\r\n" % len(SPAM)),
        request(b"FILTER", b"Sender: a@example.net\r\n"),
        request(b"CHECK", b"Compress: zlib\r\n"),
        request(b"TELL", b"Remove: local\r\n"),
    ],
    fuzz_milter: [
        packets(
            b"O" + struct.pack(">III", 6, 0x1FF, 0x1FFFFF),
            *(b"M<a@example.net>\0", b"R<%b>\0" % LIST.encode(), b"T", b"LSubject\0 Hello\0"),
            *(b"LX-Dejaspam-Pass\0 abc\0", b"Bwords\r\n", b"E", b"A", b"Q"),
        )
    ],
    fuzz_decoration: [b"Re: [Bees 12] Hello\nwords\n-- \nBees mailing list\nbees@example.org\n"],
    fuzz_message: [
        b"From a\nX-Dejaspam-Action: pass\n" + HAM,
        multipart("alternative", b"\nwords", b"Content-Type: text/html; charset=utf-8\n\n<p>a</p>"),
    ],
}
