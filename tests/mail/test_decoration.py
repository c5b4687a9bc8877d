import base64

import pytest

from dejaspam.mail.decoration import Decoration
from dejaspam.mail.identity import identity
from dejaspam.mail.post import read_post
from tests.kit import message, multipart

FOOTERS = [
    "_______________________________________________\nBees mailing list\nbees at example.org",
    "-- \nYou received this message because you joined.\nView it at https://example.org/m/{n}",
    "To unsubscribe, write to bees+leave at example.org",
]
BODY = "Write to keeper@example.org about the café."
LIVE = message(BODY, "Re: Honey", "A Member <member@example.org>", Received="from somewhere")


def archived(body, subject, footer, n=0):
    body = f"{body.replace('@', ' at ')}\n{footer.format(n=n * 7919)}\n"
    sender = f"member{n or ''} at example.org (A Member)"
    return message(body, f"[Bees {n}] {subject}", sender, Date="Mon, 04 Jan 2027 11:00:00 +0100")


@pytest.mark.parametrize("footer", FOOTERS)
def test_an_archived_post_looks_like_its_live_form(footer):
    archive = [
        archived(f"Post {n}\n{n} frames of brood", f"Topic {n}", footer, n) for n in range(30)
    ]
    decoration = Decoration.of([read_post(raw) for raw in archive])
    stored = read_post(archived(BODY, "Re: Honey", footer))
    assert decoration.strip(stored) == decoration.strip(read_post(LIVE))
    assert decoration.strip(read_post(archive[7])).text == "Post 7\n7 frames of brood"
    assert identity(stored) == identity(read_post(LIVE))


def test_one_authors_signature_is_not_decoration():
    posts = [message(f"Post {n}\nKeeper of six hives", sender="a@example.org") for n in range(10)]
    posts += [message(f"Post {n}", sender=f"{n}@example.org") for n in range(20)]
    assert Decoration.of([read_post(raw) for raw in posts]) == Decoration()


def test_re_encoded_forms_are_one_example():
    encoded = base64.encodebytes(BODY.encode("latin-1"))
    part = b"Content-Type: text/plain; charset=latin1\nContent-Transfer-Encoding: base64\n\n"
    wrapped = multipart("mixed", part + encoded, b"\nAny footer", subject="Re: [Bees] Honey")
    munged = message(
        BODY, "Re: Honey", "A Member via Bees <b@x.org>", Reply_To="member@example.org"
    )
    assert len({identity(read_post(raw)) for raw in (LIVE, wrapped, munged)}) == 1


def test_a_shared_message_id_does_not_make_one_example():
    same = {"Message_ID": "<1@example.org>"}
    bodies = ["One", "One\n\nand more", "-----\nTwo", "-----\nThree", "蜜蜂", "蜂蜜"]
    mail = [message(body, **same) for body in bodies]
    mail += [
        message("One", subject="Other", **same),
        message("One", sender="b@example.org", **same),
    ]
    assert len({identity(read_post(raw)) for raw in mail}) == len(mail)


def test_the_key_that_stores_hold_never_changes():
    assert identity(read_post(LIVE)).hex() == "53abd36a5635fd659a90cd70ba668928"
