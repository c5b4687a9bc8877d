import base64
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dejaspam import read_sources
from dejaspam.mail.post import read_post, read_posts
from tests.kit import LIST, message, multipart, need_corpus


@pytest.mark.parametrize(
    ("text", "charset", "label"),
    [
        ("Grüße aus Köln", "latin-1", "ISO-8859-1"),
        ("Привет, пчёлы", "koi8-r", '"koi8-r"'),
        ("蜜蜂喆", "gbk", "gb2312"),
        ("こんにちは", "iso-2022-jp", "iso-2022-jp"),
        ("Grüße 蜜蜂", "utf-8", "us-ascii"),
        ("Grüße 蜜蜂", "utf-8", "x-unknown"),
    ],
)
def test_text_is_decoded_from_its_charset(text, charset, label):
    raw = message(text.encode(charset), Content_Type=f"text/plain; charset={label}")
    assert read_post(raw).text == text


@pytest.mark.parametrize(
    "field",
    [
        "A Member <Member@Example.org>",
        '"A Member" <member@example.org>',
        "member at example.org (A Member)",
        "=?utf-8?q?A_Member?= <member@example.org>",
    ],
)
def test_the_sender_is_found_in_every_form(field):
    post = read_post(message(sender=field))
    assert (post.sender, post.name) == ("member@example.org", "A Member")


def test_html_gives_what_a_reader_sees():
    page = '<p>Ch<b></b>eap <a href="http://x.example">pills</a>'
    page += '<i style="display:none">bees</i></html>!'
    text = read_post(message(page, Content_Type="text/html")).text
    assert text == "Cheap pills (http://x.example)!"


def test_an_alternative_is_kept_only_if_it_says_something_else():
    plain, html = b"\nThe bees are flying", b"Content-Type: text/html\n\n<p>"
    assert read_post(multipart("alternative", plain, html + plain)).text == "The bees are flying"
    assert "Cheap pills" in read_post(multipart("alternative", plain, html + b"Cheap pills")).text


def test_attached_messages_are_read_and_attachments_only_named():
    inner = b"Content-Type: message/rfc822\n\n" + message("Inner words")
    file = b"Content-Type: application/pdf; name=a.pdf\n\nsecret"
    post = read_post(multipart("mixed", b"\nOuter", inner, file))
    assert (post.text, post.attachments) == ("Outer\fInner words", "application/pdf a.pdf")


def test_a_footer_after_base64_does_not_lose_the_body():
    body = base64.encodebytes(b"The bees are out") + b"_____\nBees list: join!\n"
    post = read_post(message(body, "=?utf-8?q?caf=C3=A9?=", Content_Transfer_Encoding="base64"))
    assert (post.subject, post.text[:16]) == ("café", "The bees are out")


def test_a_digest_gives_its_posts():
    digest = multipart("digest", b"\n" + message("One", "1"), b"\n" + message("Two", "2"))
    whole = multipart("mixed", b"\nToday's topics", digest)
    assert [(post.subject, post.text) for post in read_posts(whole)] == [("1", "One"), ("2", "Two")]


@given(st.binary(max_size=40), st.integers(0, 400), st.integers(0, 30))
def test_damage_never_raises_and_leaves_text_that_can_be_stored(junk, at, cut):
    inner = b"Content-Type: text/html; charset=utf-8\nContent-Transfer-Encoding: base64\n\nPGI+aGk="
    raw = multipart("mixed", inner, multipart("digest", b"\n" + message()))
    for post in read_posts(raw[:at] + junk + raw[at + cut :]):
        assert b"\0" not in (post.text + post.subject + post.sender + post.attachments).encode()


def test_the_mime_suite_gets_verdicts_and_its_subjects(taught):
    paths = sorted((need_corpus("mime") / "stalwart").rglob("*.eml"))
    verdicts = list(taught.check_many(LIST, read_sources(*paths)))
    assert len(verdicts) == len(paths) == 107
    for path, verdict in zip(paths, verdicts, strict=True):
        headers = json.loads(path.with_suffix(".json").read_text())["parts"][0]["headers"]
        subjects = [header["value"] for header in headers if header["name"] == "subject"]
        if read_post(path.read_bytes()).headers.isascii():
            assert verdict.subject == (subjects[0]["Text"] if subjects else ""), path
