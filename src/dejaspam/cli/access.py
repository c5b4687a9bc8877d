"""`token` and `user`."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from dejaspam.cli.output import open_filter, print_table, say

if TYPE_CHECKING:
    from dejaspam.store.accounts import Accounts

_lists = click.option("--list", "names", metavar="ADDR", multiple=True, help="May be repeated.")
_admin = click.option("--admin", is_flag=True, help="A site administrator, who has every list.")
_email = click.option("--email", metavar="ADDR", help="Where the daily digest goes.")


@contextmanager
def _accounts() -> Iterator[Accounts]:
    from dejaspam.store.accounts import Accounts

    with open_filter() as site:
        yield Accounts(site.database)


def _scope(names: tuple[str, ...], everything: bool, flag: str) -> list[str] | None:
    if everything == bool(names):
        raise click.UsageError(f"Give either --list ADDR or {flag}.")
    with open_filter() as site:
        return None if everything else sorted({site.address(name) for name in names})


def _password() -> str:
    if sys.stdin.isatty():
        return str(click.prompt("Password", hide_input=True, confirmation_prompt=True))
    return sys.stdin.readline().rstrip("\r\n")


@click.group()
def token() -> None:
    """Manage the API's tokens.

    \b
      dejaspam token add mailman --all-lists
      dejaspam token add dev-bot --list dev@example.org
    """


@token.command("add")
@click.argument("name")
@_lists
@click.option("--all-lists", is_flag=True, help="Every list, now and later.")
def add_token(name: str, names: tuple[str, ...], all_lists: bool) -> None:
    """Make a token and print it. Only its hash is kept."""
    with _accounts() as accounts:
        say(accounts.add_token(name, _scope(names, all_lists, "--all-lists")))


@token.command("list")
def list_tokens() -> None:
    """Show each token's name and lists."""
    with _accounts() as accounts:
        rows = [(it.name, " ".join(it.lists or ["all"])) for it in accounts.tokens()]
    print_table("Name|Lists", rows) if rows else say("There are no tokens.")


@token.command("remove")
@click.argument("name")
def remove_token(name: str) -> None:
    """Revoke a token."""
    with _accounts() as accounts:
        accounts.remove_token(name)


@click.group()
def user() -> None:
    """Manage who can sign in to the moderators' page.

    A password is asked for, or read from standard input if that is not a terminal.

    \b
      dejaspam user add owner --admin
      dejaspam user add moderator --list dev@example.org --email moderator@example.org
    """


@user.command("add")
@click.argument("name")
@_lists
@_admin
@_email
def add_user(name: str, names: tuple[str, ...], admin: bool, email: str | None) -> None:
    """Add a moderator or a site administrator."""
    lists = _scope(names, admin, "--admin")
    with _accounts() as accounts:
        accounts.add_user(name, _password(), lists, _mailbox(email or ""))


@user.command("change")
@click.argument("name")
@_lists
@_admin
@_email
@click.option("--password", is_flag=True, help="Set a new one, which signs the user out.")
def change_user(
    name: str, names: tuple[str, ...], admin: bool, email: str | None, password: bool
) -> None:
    """Replace a user's lists, address or password."""
    if not (names or admin or password) and email is None:
        raise click.UsageError("Give something to change.")
    with _accounts() as accounts:
        if names or admin:
            accounts.change_user(name, lists=_scope(names, admin, "--admin"))
        if email is not None:
            accounts.change_user(name, email=_mailbox(email))
        if password:
            accounts.set_password(name, _password())


@user.command("list")
def list_users() -> None:
    """Show each user's role and address."""
    with _accounts() as accounts:
        rows = [
            (it.name, it.email, " ".join(it.lists or ["administrator"])) for it in accounts.users()
        ]
    print_table("Name|Digest to|Moderates", rows) if rows else say("There are no users.")


@user.command("remove")
@click.argument("name")
def remove_user(name: str) -> None:
    """Remove a user, who is signed out at once."""
    with _accounts() as accounts:
        accounts.remove_user(name)


def _mailbox(email: str) -> str:
    from dejaspam.mail.post import sender_address

    return email and sender_address(email)


COMMANDS = token, user
