"""Options that several commands take."""

import click

address = click.option("--list", "address", metavar="ADDR", required=True, help="The list.")
any_address = click.option("--list", "address", metavar="ADDR", help="The list.")
sources = click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON Lines.")
method = click.option(
    "--method", type=click.Choice(["memory"]), help="How to score, in place of the list's method."
)
cost = click.option(
    "--cost",
    type=float,
    default=1.0,
    metavar="λ",
    help="How many missed spam are as bad as one real post stopped.  [default: 1]",
)

SOURCES = """A SOURCE is a message file, an mbox (plain, gzip, bzip2 or xz), a Maildir, a folder of
any of those, a public-inbox git repository, or - for standard input."""
