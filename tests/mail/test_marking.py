import pytest

from dejaspam.mail import marking
from dejaspam.mail.post import read_post

OURS = [("X-Dejaspam-Action", "hold")]


def mark(raw, **options):
    head = marking.head_of(raw)
    return marking.marked(head, OURS, **options) + raw[len(head) :]


@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
@pytest.mark.parametrize(
    ("raw", "expected"),
    [
        (b"A: 1\n\nbody", b"@A: 1\n\nbody"),
        (b"From a b\nA: 1\n\n", b"From a b\n@A: 1\n\n"),
        (b"x-DEJASPAM-action : pass\n\tmore\nA: 1\n\n", b"@A: 1\n\n"),
        (b"A: 1\nX-Dejaspam-List: a pass\n\nX-Dejaspam-B: 1\n", b"@A: 1\n\nX-Dejaspam-B: 1\n"),
        (b"\nX-Dejaspam-Action: pass\nA: 1\n\n", b"@\nA: 1\n\n"),
        (b"\xef\xbb\xbfX-Dejaspam-Action: pass\nA: 1\n\n", b"@\xef\xbb\xbfA: 1\n\n"),
        (b"A: 1\nX-Dejaspam-Action: pass", b"@A: 1\n"),
    ],
)
def test_only_our_headers_change(raw, expected, newline):
    expected = expected.replace(b"@", b"X-Dejaspam-Action: hold\n")
    assert mark(raw.replace(b"\n", newline)) == expected.replace(b"\n", newline)


@pytest.mark.parametrize(
    ("header", "subject"),
    [
        (b"Subject: plain\n", "[spam?] plain"),
        (b"subject:=?utf-8?b?w6ljb2xl?=\n", "[spam?] école"),
        (b"Subject:\n =?utf-8?q?a?=\n =?utf-8?q?b?=\n", "[spam?] ab"),
        (b"Subject:\n", "[spam?]"),
        (b"", "[spam?]"),
    ],
)
def test_the_tag_goes_before_any_subject(header, subject):
    assert read_post(mark(b"To: a@b\n%b\nSubject: body" % header, tag=True)).subject == subject


def test_a_value_cannot_add_a_header():
    assert (
        marking.marked(b"", [("X-Dejaspam-Reason", "a\r\nB: é")]) == b"X-Dejaspam-Reason: a B: ?\n"
    )
