import re

import pytest

from dejaspam.store.accounts import Accounts
from dejaspam.web import memory, posts, queue, signing_in
from tests.kit import ARCHIVE, JUNK, LIST, PASSWORD, SPAM, message, screen

pytestmark = pytest.mark.usefixtures("database")

ROUTES = [
    (method, route.path)
    for module in (memory, posts, queue, signing_in)
    for route in module.router.routes
    for method in route.methods
    if not route.path.startswith(("/login", "/static"))
]
OTHER = "secret@example.org"


def test_signed_out_nothing_but_the_sign_in_page_is_given(session):
    client = session()
    assert len(ROUTES) == 19
    for method, path in [*ROUTES, ("GET", "/docs"), ("PUT", "/"), ("POST", "/metrics")]:
        reply = client.request(method, path.replace("{id}", "1"), follow_redirects=False)
        assert (reply.status_code, reply.headers["Location"][:6]) == (303, "/login"), path
    assert client.get("/api/anything").status_code == 401
    assert client.get("/static/style.css").status_code == 200
    assert client.get("/static/..%2Fvisits.py").status_code == 404


def test_no_route_shows_or_changes_another_lists_mail(site, session, daemon, home):
    daemon.configure(f'[lists."{OTHER}"]\nshare_spam = true\ndiscard = 2')
    hidden = SPAM.replace(b"Subject: ", b"Subject: HIDDEN ")
    site.learn(OTHER, "ham", ARCHIVE)
    site.learn(OTHER, "spam", JUNK)
    batch = site.learn(OTHER, "spam", hidden).batch
    daemon.ask("CHECK", hidden, OTHER)
    mine = screen(site, SPAM).lines[0]
    (kept,), example = (
        site.quarantine.search(),
        max(it.id for it in site.examples.own(site.list_id(OTHER))),
    )
    client, before = session("first"), list(site.export(OTHER))
    assert "Shared spam" in client.get(f"/posts/{mine.id}").text
    for method, path in sorted(ROUTES, key=lambda route: route[1] == "/logout"):
        for address in (OTHER, LIST, "", "*") if path != "/logout" else [""]:
            for id in kept.id, mine.id:
                fields = {"list": address, "id": example, "ids": [example, kept.id], "batch": batch}
                fields |= {"label": "ham", "decision": "accept"}
                url = path.replace("{id}", id)
                reply = (
                    client.get(url, params=fields)
                    if method == "GET"
                    else client.submit(url, **fields)
                )
                assert reply.status_code < 500
                assert not re.search(f"HIDDEN|{OTHER}", reply.text), (method, url, address)
    assert list(site.export(OTHER)) == before
    Accounts(site.database).add_user("owner", PASSWORD, None)
    assert "HIDDEN" in session("owner").get("/").text


def test_a_change_needs_the_token(site, session):
    client, before = session("first"), list(site.export())
    for method, path in [*ROUTES, ("POST", "/login")]:
        for token in {}, {"csrf": "é"}:
            if method == "POST":
                assert client.post(path.replace("{id}", "1"), data=token).status_code == 403, path
    assert list(site.export()) == before


def test_signing_in_is_rate_limited(session):
    client = session()
    statuses = [client.sign_in("first", "wrong").status_code for _ in range(6)]
    assert statuses == [401] * 5 + [429]
    assert client.sign_in("first").status_code == 429
    assert client.sign_in("second").status_code == 200


@pytest.mark.parametrize("how", ["logout", "password", "remove"])
def test_a_session_can_be_ended(session, cli, how):
    client, copy = session("first"), session()
    copy.cookies = client.cookies
    if how == "logout":
        client.submit("logout")
    else:
        words = ["change", "first", "--password"] if how == "password" else ["remove", "first"]
        cli("user", *words, stdin=b"another password\n")
    assert copy.get("/").url.path == "/login"


def test_users_are_managed_from_the_command_line(session, cli):
    assert b"at least 10" in cli("user", "add", "new", "--admin", stdin=b"", status=1).stderr
    cli("user", "add", "New", "--list", "other@example.org", stdin=PASSWORD.encode())
    client = session("new")
    assert "Nothing is waiting" in client.get("/").text
    for page in "memory", "memory/suspects", "memory/batches", "health", "log":
        assert client.get(page).status_code == 200
    cli("user", "change", "new", "--list", LIST)
    assert "winter lottery" in client.get("/").text
    assert PASSWORD.encode() not in cli("export").stdout


def test_mail_stays_text(site, session):
    markup = "<img src=x onerror=alert(1)>"
    raw = message(
        f"--b\n\nWin money {markup} http://x.example/\n--b\n"
        f'Content-Type: image/png; name="{markup}"\n\nx\n--b--\n',
        subject=f"Win money {markup}",
        sender=f'"{markup}" <"><i>@x.example>',
        Content_Type="multipart/mixed; boundary=b",
    )
    id, client = screen(site, raw).lines[0].id, session("first")
    site.learn(LIST, "spam", raw)
    site.quarantine.keep(raw, {LIST: site.log.line(id)})
    for path in (
        f"posts/{id}",
        f"quarantine/{id}",
        "quarantine",
        "log",
        "memory",
        "memory/example?id=43",
    ):
        reply = client.get(path)
        assert "&lt;" in reply.text
        assert not re.search('<img|<i>|href="http', reply.text), path
        assert "default-src 'none'" in reply.headers["Content-Security-Policy"]
    assert "Attached: <bdi>image/png &lt;img" in client.get(f"posts/{id}").text
