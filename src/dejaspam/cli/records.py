"""`log` and `quarantine`."""

from __future__ import annotations

import sys
import time
from datetime import UTC, datetime, timedelta
from itertools import islice
from typing import TYPE_CHECKING

import click

from dejaspam.cli import options
from dejaspam.cli.output import open_filter, plain, print_json, print_table, say
from dejaspam.cli.teaching import teacher

if TYPE_CHECKING:
    from dejaspam.store.log import Line

_MOMENT = click.DateTime(["%Y-%m-%d", "%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M", "%Y-%m-%dT%H:%M:%S"])
_SHOWN = 100


@click.command()
@options.any_address
@click.option("--sender", default="", metavar="ADDR", help="All or part of a sender's address.")
@click.option("--message-id", default="", metavar="ID", help="With or without its < and >.")
@click.option("--date", type=click.DateTime(["%Y-%m-%d"]), metavar="DAY", help="One day.")
@click.option(
    "--since", type=_MOMENT, metavar="TIME", help="Such as 2027-01-04 or 2027-01-04T10:30."
)
@click.option("--until", type=_MOMENT, metavar="TIME", help="Before this time.")
@click.option("--action", type=click.Choice(["pass", "tag", "hold", "return", "discard"]))
@click.option("--suggested", is_flag=True, help="Discarded by a moderator, and perhaps spam.")
@click.option("--limit", type=click.IntRange(1), help=f"[default: {_SHOWN}, or all with --json]")
@options.as_json
def log(
    address: str | None,
    sender: str,
    message_id: str,
    date: datetime | None,
    since: datetime | None,
    until: datetime | None,
    action: str | None,
    suggested: bool,
    limit: int | None,
    as_json: bool,
) -> None:
    """Find what became of a post. The newest come first, and times are in UTC.

    \b
      dejaspam log --sender someone@example.net
      dejaspam log --list dev@example.org --date 2027-01-04 --action hold
      dejaspam learn --spam --logged ID
    """
    from dejaspam.moderation.lines import LoggedPost

    with open_filter() as site:
        lines = site.log.search(
            site.scope(address),
            sender=sender,
            message_id=message_id,
            since=date or since,
            until=date + timedelta(hours=24, microseconds=-1) if date else until,
            action=action or "",
            suggested=suggested,
        )
        if as_json:
            print_json(map(LoggedPost.of, islice(lines, limit)))
        elif shown := list(islice(lines, limit or _SHOWN)):
            rows = (
                (
                    it.id,
                    _when(it.time),
                    it.list,
                    f"{it.score:.2f}",
                    _fate(it),
                    it.sender,
                    it.subject,
                )
                for it in shown
            )
            print_table("Id|Time|List|>Score|Outcome|Sender|Subject", rows)
            if next(lines, None):
                say("There are more: raise --limit.")
        else:
            say(f"No such post is in the log, which goes back {site.settings.log_days} days.")


def _when(seconds: int) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.gmtime(seconds))


def _fate(line: Line) -> str:
    from dejaspam.moderation.wording import fate

    unexplained = line.action == "hold" and line.score <= 0 and line.reason
    return f"{fate(line)} ({line.reason})" if unexplained else fate(line)


@click.group(invoke_without_command=True)
@options.any_address
@options.as_json
@click.pass_context
def quarantine(context: click.Context, address: str | None, as_json: bool) -> None:
    """List, show and release discarded posts.

    \b
      dejaspam quarantine list
      dejaspam quarantine show ID
      dejaspam quarantine release ID
    """
    if context.invoked_subcommand is None:
        context.invoke(list_, address=address, as_json=as_json)


@quarantine.command("list")
@options.any_address
@options.as_json
def list_(address: str | None, as_json: bool) -> None:
    """The posts that have not been released, newest first."""
    from msgspec.structs import asdict

    with open_filter() as site:
        kept = site.quarantine.search(site.scope(address), unreleased=True)
    if as_json:
        print_json(asdict(it) | {"time": datetime.fromtimestamp(it.time, UTC)} for it in kept)
    elif kept:
        rows = (
            (it.id, _when(it.time), it.list, f"{it.score:.2f}", it.sender, it.subject)
            for it in kept
        )
        print_table("Id|Time|List|>Score|Sender|Subject", rows)
    else:
        say("The quarantine is empty.")


@quarantine.command()
@click.argument("id")
@click.option("--raw", is_flag=True, help="Write the message as it came, for a file or a pipe.")
def show(id: str, raw: bool) -> None:
    """A post's envelope and text."""
    from dejaspam.mail.post import read_post

    with open_filter() as site:
        kept, message = site.quarantine.get(id)
    if raw and sys.stdout.isatty():
        raise click.UsageError("--raw is not safe for a terminal: send it to a file.")
    if raw:
        sys.stdout.buffer.write(message)
        return
    post = read_post(message)
    say(plain(f"Envelope: from <{kept.envelope}> to <{kept.recipient}>, {_when(kept.time)} UTC"))
    say(
        f"Score: {kept.score:.2f}" + (f", released {_when(kept.released)}" if kept.released else "")
    )
    head = [f"From: {post.name} <{post.sender}>", f"Subject: {post.subject}"]
    head += [
        f"Message-ID: {post.message_id}",
        *(f"Attached: {it}" for it in post.attachments.splitlines()),
    ]
    for line in [*head, "", *post.text.splitlines()]:
        say(plain(line))


@quarantine.command()
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@click.option("--no-learn", is_flag=True, help="Do not teach it as a real post.")
@click.option("--again", is_flag=True, help="Send it even if it may have been released already.")
def release(ids: tuple[str, ...], no_learn: bool, again: bool) -> None:
    """Send posts on to their list, and teach them as real posts."""
    from dejaspam.moderation.decisions import accept_kept

    with open_filter() as site:
        for id in ids:
            accept_kept(site, id, teacher(), learn=not no_learn, again=again)
            say(f"{id} released")


@click.command()
@click.option("--dry-run", is_flag=True, help="Print the digests, and send nothing.")
@click.option("--again", is_flag=True, help="Send even to those who have had one today.")
def digest(dry_run: bool, again: bool) -> None:
    """Mail each moderator one summary of the posts that wait for them.

    Run it daily. It goes to users who have an --email, and not to those with nothing waiting.

    \b
      dejaspam digest --dry-run
    """
    from dejaspam.errors import DeliveryError
    from dejaspam.moderation import digest, mailman
    from dejaspam.store.accounts import Accounts

    faults = []
    with open_filter() as site:
        try:
            mailman.mirror_all(site)
        except DeliveryError as error:
            faults.append(str(error))
        for user in Accounts(site.database).users():
            due = user.email and (again or dry_run or digest.is_due(user))
            if due and (mail := digest.compose(site, user)):
                try:
                    if not dry_run:
                        digest.deliver(site, user, mail)
                    say(f"To {user.email}: {mail['Subject']}")
                    if dry_run:
                        say(f"\n{mail.get_content()}")
                except DeliveryError as error:
                    faults.append(f"{user.email}: {error}")
    if faults:
        raise click.ClickException("; ".join(faults))


COMMANDS = log, quarantine, digest
