"""The page in real Chromium."""

import re

import pytest
from playwright.sync_api import expect, sync_playwright

from bench.corpora import ROOT
from bench.servers import Daemon, free_port, running, wait_for
from dejaspam import read_sources
from dejaspam.store.accounts import Accounts
from tests.hosts import SUBSCRIBER, Mailman, Sink, guide, open_folder
from tests.kit import HAM, LIST, PASSWORD, SAMPLE, SPAM, need_program

AXE = ROOT / ".axe/node_modules/axe-core/axe.min.js"


@pytest.fixture
def page():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=need_program("chromium"))
        page, faults = browser.new_page(), []
        page.on("pageerror", faults.append)
        page.on("console", lambda it: "Content Security" in it.text and faults.append(it.text))
        expect.set_options(timeout=20_000)
        yield page
        browser.close()
    assert not faults


def sign_in(page, url):
    page.goto(url)
    page.get_by_label("Name").fill("first")
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()
    page.wait_for_load_state()


def test_triage_by_keyboard_with_undo(page, site, daemon):
    sign_in(page, daemon.url)
    rows = page.locator(".held:visible")
    subjects = page.locator(".what > a").all_inner_texts()
    expect(page.locator("#pane h2")).to_have_text(subjects[0])
    page.keyboard.type("js")
    expect(rows).to_have_count(len(subjects) - 1)
    expect(page.locator("#pane h2")).to_have_text(subjects[2])
    page.keyboard.type("u")
    expect(rows).to_have_count(len(subjects))
    expect(page.locator(".current .what > a")).to_have_text(subjects[1])
    page.keyboard.type("kar*s")
    expect(page.get_by_text("Nothing is waiting")).to_be_visible()
    wait_for(lambda: not any(line.place for line in site.log.search()))
    decisions = {line.subject: line.decision for line in site.log.search()}
    assert [decisions[it] for it in (subjects[0], subjects[1], subjects[-1])] == [
        "accept",
        "refuse",
        "spam",
    ]
    spam = sum(line.decision == "spam" for line in site.log.search())
    assert (site.status()[0].ham, site.status()[0].spam, spam > 5) == (31, 12 + spam, True)


def test_the_queue_is_mailmans_own(page, taught, daemon):
    accounts = Accounts(taught.database)
    accounts.add_user("first", PASSWORD, [LIST])
    held = [message.raw for message in read_sources(SAMPLE / "held.mbox")]
    with (
        open_folder() as folder,
        Sink() as sink,
        Mailman(folder, sink, daemon, accounts.add_token("mailman", None)) as mailman,
    ):
        mailman.make_list(LIST, nonmembers="hold")
        daemon.configure(mailman.settings.replace("shadow = true", ""))
        for raw in HAM, held[4], SPAM, held[5]:
            mailman.post(LIST, raw)
        wait_for(lambda: len(taught.queue.tickets(LIST)) == 4)
        mailman.moderate(LIST, mailman.wait_held(LIST, b"holiday homes"), "reject")
        wait_for(lambda: len(taught.queue.tickets(LIST)) == 3)
        sign_in(page, daemon.url)
        expect(page.locator(".held")).to_have_count(3)
        page.keyboard.type("a")
        page.locator(".held", has_text="publish your research").get_by_role(
            "button", name="Refuse"
        ).click()
        page.locator(".held:visible").get_by_role("button", name="Spam").click()
        assert b"swarm" in sink.wait(SUBSCRIBER, b"swarm").as_bytes()
        wait_for(lambda: not taught.queue.tickets(LIST))
        assert not mailman.held(LIST)
    assert len(sink.to(SUBSCRIBER)) == 1
    assert sorted(it.decision for it in taught.log.search()) == [
        "accept",
        "refuse",
        "refuse",
        "spam",
    ]
    assert (taught.status()[0].ham, taught.status()[0].spam, len(taught.quarantine.search())) == (
        31,
        13,
        2,
    )


@pytest.mark.parametrize(("scheme", "width"), [("light", 1300), ("dark", 360)])
def test_axe_finds_nothing_serious(page, site, daemon, scheme, width):
    if not AXE.exists():
        pytest.skip("axe-core is not installed: run `make .axe`")
    line = next(site.log.search())
    site.quarantine.keep(SPAM, {LIST: line})
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 800})
    sign_in(page, daemon.url)
    paths = (
        "login quarantine log health memory memory/suspects memory/batches memory/example?id=1 no"
    )
    for path in "", f"posts/{line.id}", f"quarantine/{line.id}", *paths.split():
        page.goto(f"{daemon.url}/{path}", wait_until="networkidle" if not path else "load")
        page.evaluate(AXE.read_text())
        found = page.evaluate("axe.run()")["violations"]
        assert [it for it in found if it["impact"] in ("serious", "critical")] == [], path
        assert page.evaluate("document.documentElement.scrollWidth") <= width, path


def test_it_works_behind_a_proxy_under_a_prefix(page, site, home, tmp_path):
    port = free_port()
    url = f"http://127.0.0.1:{port}/moderate"
    (home / "config.toml").write_text(
        guide("moderating", "config.toml", {"https://lists.example.org/moderate": url})
    )
    with Daemon(home) as daemon:
        location = guide("moderating", "nginx.conf", {"8025": daemon.http})
        temporary = "client_body proxy fastcgi uwsgi scgi".split()
        (tmp_path / "nginx.conf").write_text(
            "daemon off; master_process off; pid pid; events {} http { access_log off;"
            + "".join(f"{name}_temp_path {name};" for name in temporary)
            + f"server {{ listen 127.0.0.1:{port}; {location} }} }}"
        )
        with running(
            need_program("nginx"), "-e", "stderr", "-p", tmp_path, "-c", "nginx.conf", port=port
        ):
            sign_in(page, f"{url}/posts/{next(site.log.search()).id}")
            expect(page).to_have_url(re.compile(f"{url}/posts/"))
            page.keyboard.type("s")
            expect(page).to_have_url(f"{url}/")
            page.wait_for_load_state()
            page.keyboard.type("u")
            expect(page.locator("#notice")).to_contain_text("Back in the queue: 1")
