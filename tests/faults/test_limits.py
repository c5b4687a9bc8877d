import resource
import signal
import subprocess
import sys
from base64 import encodebytes

import pytest

from bench.corpora import ROOT
from dejaspam import Filter, read_sources
from tests.kit import HAM, LIST, message, multipart, screen

MIB = 1 << 20
BASE64 = {"Content_Transfer_Encoding": "base64"}
ENCODED_MESSAGE = {"Content_Type": "message/rfc822", **BASE64}
UNDECODABLE = message(subject=" =?a" * 1_000_000)
HTML = {"Content_Type": "text/html"}


def nested(levels, kind="multipart/mixed"):
    layer = "Content-Type: {kind}; boundary=b{n}x\n\n" + "--b{n}x\n" * kind.startswith("multi")
    layers = "".join(layer.format(kind=kind, n=n) for n in range(levels))
    endings = "".join(f"\n--b{n}x--\n" for n in reversed(range(levels)))
    return f"Subject: deep\n{layers}\nwords{endings}".encode()


def filled(piece, size=64 * MIB, start=b"Subject: full\n\n"):
    return (start + piece * (size // len(piece)))[:size]


# Each message, and part of the reason that it is held for, if it is past a limit.
CASES = {
    "64 MiB": (lambda: filled(b"some words here " * 4 + b"\n"), ""),
    "a byte more": (lambda: filled(b"words\n", 64 * MIB + 1), "larger than"),
    "100 MB": (lambda: filled(b"words\n", 100_000_000), "larger than"),
    "one line": (lambda: filled(b"a"), ""),
    "only line ends": (lambda: filled(b"\n"), ""),
    "only headers": (lambda: filled(b"To: " + b"a" * 60 + b"\n", start=b"Subject: x\n"), ""),
    "escapes": (
        lambda: filled(
            b"=E9" * 25 + b"=\n", start=b"Content-Transfer-Encoding: quoted-printable\n\n"
        ),
        "",
    ),
    "a 5 MB subject": (lambda: message(subject="word " * MIB), ""),
    "a 5 MB encoded subject": (
        lambda: message(subject="=?utf-8?q?a?= " * 400_000),
        "encoded words",
    ),
    "a 5 MB subject that never decodes": (
        lambda: message(subject="=?a" * 1_700_000),
        "encoded words",
    ),
    "the same in a part": (lambda: multipart("mixed", UNDECODABLE), "encoded words"),
    "the same in base64": (lambda: message(encodebytes(UNDECODABLE), **ENCODED_MESSAGE), ""),
    "a long field in broken MIME": (
        lambda: message("Zm9v\n--!", Content_Type='text/plain; a="' + ";" * 400_000, **BASE64),
        "",
    ),
    "500,000 headers": (lambda: b"".join(b"X-%d: a\n" % n for n in range(500_000)), ""),
    "a 5 MB sender": (lambda: message(sender="(<a@" * 1_300_000), ""),
    "5 MB of parameters": (lambda: message(Content_Type="text/plain" + "; a*0=b" * 750_000), ""),
    "50 levels": (lambda: nested(50), ""),
    "51 levels": (lambda: nested(51), "nested"),
    "5,000 levels": (lambda: nested(5000), "nested"),
    "5,000 attached messages": (lambda: nested(5000, "message/rfc822"), "nested"),
    "50 levels around 60 MB": (
        lambda: nested(49, "message/rfc822").replace(b"words", filled(b"a" * 75 + b"\n", 60 * MIB)),
        "",
    ),
    "a digest of 6 MB": (
        lambda: multipart("digest", *[b"Content-Type: message/rfc822\n\n" + HAM * 200] * 100),
        "digest",
    ),
    "1,000 parts": (lambda: multipart("mixed", *[b"\nwords"] * 1000), ""),
    "1,001 parts": (lambda: multipart("mixed", *[b"\nwords"] * 1001), "parts"),
    "100,000 parts": (lambda: multipart("mixed", *[b"\nwords"] * 100_000), "parts"),
    "1,000,000 parts": (lambda: multipart("mixed", *[b"\nwords"] * 1_000_000), "parts"),
    **{
        f"200,000 of {tag}": (lambda tag=tag: message(tag * 200_000, **HTML), "")
        for tag in ("<div>", "<font size=1>a", "<table><tr><td>", "<b><p>a", "<ul><li>", "<a href=")
    },
    "200,000 hidden tags": (lambda: message('<i style="font-size:0">a' * 200_000, **HTML), ""),
    **{
        f"the charset {name}": (
            lambda name=name: message(
                bytes(range(256)) * 999, Content_Type=f"text/plain; charset={name}"
            ),
            "",
        )
        for name in ("x-unknown", "punycode", "zlib", "utf-7", '""')
    },
}


@pytest.mark.parametrize("name", CASES)
def test_mail_at_and_past_each_limit_gets_a_verdict_under_caps(taught, tmp_path, name):
    make, reason = CASES[name]
    (path := tmp_path / "mail").write_bytes(make())
    command = sys.executable, "-m", "tests.faults.test_limits", path
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    path.unlink()
    assert done.returncode == 0, done.stderr
    action, _, given = done.stdout.strip().partition(" ")
    assert (action == "hold" and reason in given) if reason else not given


if __name__ == "__main__":  # Once it is warm, it has 2 s of CPU time, and 1 GiB of address space.
    with Filter() as site:
        site.check(LIST, HAM)
        resource.setrlimit(resource.RLIMIT_AS, (1024 * MIB, 1024 * MIB))
        signal.setitimer(signal.ITIMER_PROF, 2)
        (mail,) = read_sources(sys.argv[1])
        outcome = screen(site, mail.raw)
        print(outcome.action, outcome.reason)
