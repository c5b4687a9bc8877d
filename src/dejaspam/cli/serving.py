"""`filter`, `serve` and `doctor`."""

import sys

import click

from dejaspam.cli import options
from dejaspam.cli.output import plain, print_json, say


@click.command("filter")
@options.address
@click.option("--sender", default="", metavar="ADDR", help="The envelope's sender.")
@click.argument("command", metavar="[-- COMMAND...]", nargs=-1)
def filter_(address: str, sender: str, command: tuple[str, ...]) -> None:
    """Add the verdict's headers to one post, from standard input to standard output.

    It asks the daemon if one is running. Whatever goes wrong, the post comes out whole and marked
    hold, or the exit status is 75. With a COMMAND, the post goes to that, and the status is 75 if it
    fails. A newsgroup's name will do for a list.

    \b
      dejaspam filter --list dev@example.org < post.eml
      dejaspam filter --list dev@example.org -- /usr/bin/mlmmj-receive -L /var/spool/mlmmj/dev
    """
    from dejaspam.gateways import pipe

    sys.exit(pipe.run(address, sender, command))


@click.command()
@click.option("--spamd", metavar="HOST:PORT", help="For spamc, Exim and rspamd.")
@click.option("--milter", metavar="HOST:PORT", help="For Postfix.")
@click.option("--http", metavar="HOST:PORT", help="For the moderators' page, the API and Mailman.")
def serve(**addresses: str | None) -> None:
    """Run the daemon.

    A PORT alone is on loopback, and a path is a Unix socket. It always serves `dejaspam filter`.
    With no option, it serves spamd on 7830, the milter on 7831 and HTTP on 8025. SIGTERM finishes
    the posts in hand.

    \b
      dejaspam serve
      dejaspam serve --milter /run/dejaspam/milter --http 127.0.0.1:8025
    """
    from dejaspam.daemon import server

    given = {name: address for name, address in addresses.items() if address is not None}
    server.serve(given or {"spamd": "7830", "milter": "7831", "http": "8025"})


@click.command()
@options.as_json
def doctor(as_json: bool) -> None:
    """Check the settings, permissions, store, daemon and lists, and say what to fix.

    The exit status is 1 if it finds a fault, and 0 if it has only advice.

    \b
      dejaspam doctor
    """
    from dejaspam.daemon.doctor import examine

    findings = list(examine())
    if as_json:
        print_json(findings)
    else:
        for it in findings:
            say(f"{it.level:7}{plain(it.text)}" + (f"\n       → {plain(it.fix)}" if it.fix else ""))
    if faults := sum(it.level == "fault" for it in findings):
        raise click.ClickException(f"{faults} to fix")


COMMANDS = filter_, serve, doctor
