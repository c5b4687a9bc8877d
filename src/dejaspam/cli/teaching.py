"""`learn` and `forget`."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Literal

import click

from dejaspam.cli import options
from dejaspam.cli.output import open_filter, print_json, read_with_progress, say, warn

if TYPE_CHECKING:
    from dejaspam.filtering.filter import Filter

_any_sources = click.argument("sources", metavar="[SOURCE]...", nargs=-1)
_site = click.option(
    "--site", is_flag=True, help="The site-wide spam, which every list learns from."
)
_whole_digests = click.option(
    "--whole-digests", is_flag=True, help="Take a MIME digest as one post, not as those inside it."
)


def _target(address: str | None, site: bool) -> str:
    from dejaspam.store.lessons import SITE

    if site == (address is not None):
        raise click.UsageError("Give either --list ADDR or --site.")
    return SITE if address is None else address


def teacher() -> str:
    import getpass

    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return "unknown"


@click.command(epilog=options.SOURCES)
@options.any_address
@_site
@click.option("--ham", is_flag=True, help="These are real posts.")
@click.option("--spam", is_flag=True, help="These are spam.")
@click.option("--logged", metavar="ID", help="A post in the verdict log, in place of a SOURCE.")
@_whole_digests
@options.as_json
@_any_sources
def learn(
    address: str | None,
    site: bool,
    ham: bool,
    spam: bool,
    logged: str | None,
    whole_digests: bool,
    as_json: bool,
    sources: tuple[str, ...],
) -> None:
    """Teach a list its real posts or its spam.

    The first lesson makes the list. Teaching a message twice changes nothing, and teaching it with
    the other label moves it.

    \b
      dejaspam learn --list dev@example.org --ham 2026-*.txt.gz
      dejaspam learn --list dev@example.org --spam ~/Maildir/.Junk
      dejaspam learn --site --spam traps.mbox
      dejaspam learn --spam --logged 6596b2a1c3f07be42a90
    """
    from dataclasses import replace

    if ham == spam:
        raise click.UsageError("Give either --ham or --spam.")
    if bool(logged) == bool(sources) or (logged and site):
        raise click.UsageError("Give either a SOURCE, or --logged ID without --site.")
    label: Literal["ham", "spam"] = "spam" if spam else "ham"
    skipped: list[str] = []
    if logged:
        from dejaspam.moderation.decisions import teach_logged

        with open_filter() as spam_filter:
            lists = spam_filter.scope(address)
            learnt = teach_logged(spam_filter, logged, label, teacher(), lists)
    else:
        target, mail = _target(address, site), read_with_progress(sources, skipped)
        with open_filter() as spam_filter:
            learnt = spam_filter.learn(
                target, label, mail, teacher=teacher(), split_digests=not whole_digests
            )
    learnt = replace(learnt, unreadable=learnt.unreadable + len(skipped))
    if as_json:
        print_json([learnt])
    else:
        say(
            f"{learnt.new:,} new, {learnt.known:,} known, {learnt.moved:,} moved, "
            f"{learnt.unreadable:,} unreadable (batch {learnt.batch})"
        )


@click.command(epilog=options.SOURCES)
@options.any_address
@_site
@click.option("--batch", metavar="ID", help="Undo the `learn` that printed this id.")
@click.option(
    "--sender", metavar="ADDR", help="Erase this sender, on every list unless one is named."
)
@click.option(
    "--quarantine/--keep-quarantine",
    "erase",
    default=None,
    help="Whether --sender erases their quarantined posts too.  [default: ask]",
)
@_whole_digests
@options.as_json
@_any_sources
def forget(
    address: str | None,
    site: bool,
    batch: str | None,
    sender: str | None,
    erase: bool | None,
    whole_digests: bool,
    as_json: bool,
    sources: tuple[str, ...],
) -> None:
    """Remove messages, a batch or a sender from the memory.

    A sender is erased from the verdict log too.

    \b
      dejaspam forget --list dev@example.org post.eml
      dejaspam forget --list dev@example.org --batch 3f9a1c07be42
      dejaspam forget --sender someone@example.net
    """
    if (batch is not None) + (sender is not None) + bool(sources) != 1:
        raise click.UsageError("Give one of SOURCE, --batch ID and --sender ADDR.")
    with open_filter() as spam_filter:
        if sender is not None:
            target = None if address is None and not site else _target(address, site)
            count = spam_filter.forget_sender(sender, target)
            _erase_quarantined(spam_filter, sender, target, erase)
        elif batch is not None:
            count = spam_filter.forget_batch(_target(address, site), batch)
        else:
            mail = read_with_progress(sources, [])
            count = spam_filter.forget(
                _target(address, site), mail, split_digests=not whole_digests
            )
    if as_json:
        print_json([{"forgotten": count}])
    else:
        say(f"{count:,} forgotten")


def _erase_quarantined(site: Filter, sender: str, address: str | None, erase: bool | None) -> None:
    from dejaspam.mail.post import sender_address

    if not (kept := site.quarantine.search(site.scope(address), sender=sender_address(sender))):
        return
    if erase is None and sys.stdin.isatty():
        erase = click.confirm(f"Erase their {len(kept):,} in quarantine too, for good?", err=True)
    if erase:
        site.quarantine.delete([it.id for it in kept])
    else:
        warn(f"{len(kept):,} of their posts stay in quarantine, which --quarantine would erase")


COMMANDS = learn, forget
