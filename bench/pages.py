"""The moderators' page, with a short queue and a very long one."""

import re
import secrets
from functools import partial

import httpx

from bench.bulk import LIST, real_mail, teach_dejaspam
from bench.mutants import mutants, write_mutants
from bench.servers import Daemon
from bench.timing import heading, medians, row, serving
from dejaspam import Filter
from dejaspam.store.accounts import Accounts

ADDRESS = LIST[1]


def main(scratch):
    mail, password = real_mail(), secrets.token_hex()
    heading("The moderators' page")
    for held, examples in (50, 1000), (10_000, 100_000):
        write_mutants(scratch, mail[::2], examples)
        teach_dejaspam(scratch, home := scratch / str(held))
        (home / "config.toml").write_text("[defaults]\nhold = 1e-30\n")
        with Filter(home) as site, Daemon(home) as daemon:
            Accounts(site.database).add_user("moderator", password, [ADDRESS])
            for _, raw in mutants([it for it in mail[1::2] if it[0] == "spam"], held):
                daemon.score(raw, ADDRESS)
            with httpx.Client(base_url=daemon.url, trust_env=False) as browser:
                csrf = re.search(r'name="csrf" value="(.*?)"', browser.get("login").text)[1]
                browser.post(
                    "login", data={"csrf": csrf, "name": "moderator", "password": password}
                )
                post = re.search(r"posts/\w+", browser.get("").text)[0]
                pages = {"queue": "", "post": post, "log": "log", "memory": "memory"}
                timers = (partial(load, daemon, browser, path) for path in pages.values())
                for name, cost in zip(pages, medians(*timers, times=11), strict=True):
                    row(f"{name}: {held:,} held, {examples:,} examples", cost)


def load(daemon, browser, path):
    return serving(daemon.process, lambda: browser.get(path).raise_for_status())
