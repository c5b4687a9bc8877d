"""`learn` and `forget`."""

import click

from dejaspam.cli import options
from dejaspam.cli.output import open_filter, print_json, read_with_progress, say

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
@_whole_digests
@options.as_json
@options.sources
def learn(
    address: str | None,
    site: bool,
    ham: bool,
    spam: bool,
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
    """
    from dataclasses import replace

    if ham == spam:
        raise click.UsageError("Give either --ham or --spam.")
    target = _target(address, site)
    skipped: list[str] = []
    mail = read_with_progress(sources, skipped)
    with open_filter() as spam_filter:
        learnt = spam_filter.learn(
            target,
            "spam" if spam else "ham",
            mail,
            teacher=teacher(),
            split_digests=not whole_digests,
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
@_whole_digests
@options.as_json
@click.argument("sources", metavar="[SOURCE]...", nargs=-1)
def forget(
    address: str | None,
    site: bool,
    batch: str | None,
    sender: str | None,
    whole_digests: bool,
    as_json: bool,
    sources: tuple[str, ...],
) -> None:
    """Remove messages, a batch or a sender from the memory.

    \b
      dejaspam forget --list dev@example.org post.eml
      dejaspam forget --list dev@example.org --batch 3f9a1c07be42
      dejaspam forget --sender someone@example.net
    """
    if (batch is not None) + (sender is not None) + bool(sources) != 1:
        raise click.UsageError("Give one of SOURCE, --batch ID and --sender ADDR.")
    with open_filter() as spam_filter:
        if sender is not None:
            everywhere = address is None and not site
            count = spam_filter.forget_sender(
                sender, None if everywhere else _target(address, site)
            )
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


COMMANDS = learn, forget
