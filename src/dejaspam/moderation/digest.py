"""One mail a day to each moderator, in place of one for each held post."""

import re
import time
from email.message import EmailMessage
from email.policy import SMTPUTF8
from email.utils import formatdate, make_msgid

from dejaspam.filtering.filter import Filter
from dejaspam.moderation.sending import send
from dejaspam.moderation.waiting import Row, waiting
from dejaspam.moderation.wording import leaning
from dejaspam.store.accounts import Accounts, User

_ROWS = 40
_REST_SECONDS = 20 * 3600  # Less than a day, since a daily timer is never exact.
_LINK = re.compile(r"(?<=\w)[.。](?=\w{2})|:(?=//)")


def is_due(user: User) -> bool:
    return time.time() - user.digested > _REST_SECONDS


def compose(site: Filter, user: User) -> EmailMessage | None:
    """None if nothing waits for them."""
    queue, url = waiting(site, user.lists, 0, _ROWS), site.settings.web.url.rstrip("/")
    if not queue.posts:
        return None
    summary = f"{queue.posts:,} waiting, {queue.maybe_real:,} may be real"
    parts = [
        f"Posts for you to moderate: {summary}.\n{url}/",
        *(_entry(it, url) for it in queue.rows),
    ]
    if more := queue.row_count - len(queue.rows):
        parts.append(f"The page has {more:,} more, which look more like spam than these.")
    mail = EmailMessage(SMTPUTF8)
    mail["From"], mail["To"] = site.settings.web.digest_from or user.email, user.email
    mail["Subject"], mail["Date"] = f"Held posts: {summary}", formatdate()
    mail["Message-ID"] = make_msgid(domain=user.email.partition("@")[2])
    mail["Auto-Submitted"] = "auto-generated"
    mail.set_content("\n\n".join(parts))
    return mail


def deliver(site: Filter, user: User, mail: EmailMessage) -> None:
    send(site.settings.smtp, site.settings.web.digest_from or user.email, user.email, bytes(mail))
    Accounts(site.database).change_user(user.name, digested=int(time.time()))


def _entry(row: Row, url: str) -> str:
    line, copies = row.lines[0], f" ({len(row.ids):,} copies)" if len(row.ids) > 1 else ""
    subject, sender = _inert(line.subject or "(no subject)"), _inert(line.sender)
    heading = f"{leaning(line.score)}: {subject}{copies}"
    return f"{heading}\n  {sender} to {_inert(line.list)}\n  {url}/posts/{line.id}"


def _inert(text: str) -> str:
    """Mail's own text, in which a mail reader will find no link."""
    return _LINK.sub(r"[\g<0>]", "".join(filter(str.isprintable, text[:100])))
