"""What may be wrong with a site, and how to put it right."""

import os
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from shutil import disk_usage
from typing import Literal

from dejaspam.errors import DejaspamError, SettingsError
from dejaspam.filtering.filter import Filter
from dejaspam.filtering.fitting import FEWEST_EXAMPLES
from dejaspam.filtering.results import ListStatus
from dejaspam.filtering.settings import read_settings
from dejaspam.gateways.pipe import ask_daemon
from dejaspam.home import default_home
from dejaspam.moderation.mailman import Rest
from dejaspam.store.queue import WAITING
from dejaspam.store.schema import log

_LOW_BYTES = 256 << 20
_WEEK = 7 * 86400


@dataclass(frozen=True)
class Finding:
    level: Literal["ok", "advice", "fault"]
    text: str
    fix: str = ""


def examine() -> Iterator[Finding]:
    home = Path(default_home())
    if not home.is_dir():
        fix = "Set DEJASPAM_HOME, or start with `dejaspam learn`."
        yield Finding("advice", f"There is no home at {home}.", fix)
        return
    yield from _permissions(home)
    try:
        settings = read_settings(home / "config.toml")
        yield Finding("ok", "The settings are valid.")
        with Filter(home, settings=settings) as site:
            site.database.verify()
            yield Finding("ok", "The store is sound, and can be written.")
            yield from _services(site)
            yield from _lists(site)
    except SettingsError as error:
        yield Finding("fault", str(error), "Correct it. Until then, the pipe holds every post.")
    except DejaspamError as error:
        fix = "See that it is running, writable and has room. If it is damaged, `import` a backup."
        yield Finding("fault", str(error), fix)


def _permissions(home: Path) -> Iterator[Finding]:
    owner = home.stat().st_uid
    state = [*home.glob("dejaspam.sqlite3*"), *home.glob("models")]
    found = []
    if home.stat().st_mode & 0o077:
        found.append((f"Other users can reach {home}.", f"chmod 700 {home}"))
    if not all(os.access(path, os.R_OK | os.W_OK) for path in [home, *state]):
        found.append((f"This user cannot write to {home}.", "Run dejaspam as the folder's owner."))
    if any(path.stat().st_uid != owner for path in state):
        found.append((f"Files in {home} have another owner.", f"chown -R {owner} {home}"))
    if disk_usage(home).free < _LOW_BYTES:
        found.append(("The disk is nearly full.", "Make room, or lower `log_days`."))
    yield from [Finding("fault", *it) for it in found] or [Finding("ok", f"{home} is private.")]


def _services(site: Filter) -> Iterator[Finding]:
    if b"PONG" in ask_daemon(b"PING SPAMC/1.5\r\n\r\n", seconds=3):
        yield Finding("ok", "The daemon answers.")
    else:
        fix = "Start `dejaspam serve`. Only `dejaspam filter` works without it, and slowly."
        yield Finding("advice", "The daemon is not running.", fix)
    if site.settings.mailman:
        try:
            untaught = Rest(site.settings.mailman).lists() - site.addresses()
        except DejaspamError as error:
            yield Finding("fault", str(error), "Copy [mailman] from mailman.cfg's [webservice].")
            return
        yield Finding("ok", "Mailman answers.")
        for address in sorted(untaught):
            fix = f'Teach it, or add [lists."{address}"] to config.toml.'
            yield Finding("advice", f"{address} is unknown here, so its posts would be held.", fix)


def _lists(site: Filter) -> Iterator[Finding]:
    taught = {it.list: it for it in site.status()}
    if not (addresses := sorted(site.addresses())):
        yield Finding("advice", "There are no lists.", "dejaspam learn --list ADDR --ham ARCHIVE")
    for address in addresses:
        status = taught.get(address, ListStatus(address, 0, 0))
        advice = [
            Finding("advice", f"{address} {text}", fix) for text, fix in _advice(site, status)
        ]
        yield from advice or [Finding("ok", f"{address} is ready.")]


def _advice(site: Filter, status: ListStatus) -> Iterator[tuple[str, str]]:
    settings, learn = site.settings.of(status.list), f"dejaspam learn --list {status.list}"
    if status.ham < FEWEST_EXAMPLES:
        yield f"has {status.ham} real posts, and needs {FEWEST_EXAMPLES}.", f"{learn} --ham ARCHIVE"
    elif not status.spam:
        fix = f"{learn} --spam SOURCE, or have moderators mark held spam on their page."
        yield "has never learnt any spam, so it can only hold what is odd.", fix
    if settings.shadow:
        yield "is in shadow mode, so all passes.", "Set `shadow = false` when its log looks right."
    if not settings.ladder:
        yield "has every action off, so all passes.", "Set `hold = true`."
    if settings.method != "stack" and settings.ladder.keys() & {"return", "discard"}:
        yield f"uses `{settings.method}`, which never goes past hold.", 'Set `method = "stack"`.'
    stale = log.c.list == status.list, log.c.time < time.time() - _WEEK, log.c.place == "mailman"
    if next(site.log.where(WAITING, *stale), None):
        yield "has posts that have waited over a week.", "Give it a moderator: `dejaspam user add`."
