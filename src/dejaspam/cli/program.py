"""The commands gathered into one program, whose every error is one line."""

import os
import sys

import click

from dejaspam.cli import access, checking, records, replaying, serving, storage, studying, teaching
from dejaspam.cli.output import warn
from dejaspam.errors import DejaspamError
from dejaspam.gateways.pipe import TEMPFAIL


@click.group(
    commands=[
        *teaching.COMMANDS,
        *checking.COMMANDS,
        *serving.COMMANDS,
        *records.COMMANDS,
        *access.COMMANDS,
        *storage.COMMANDS,
        *studying.COMMANDS,
        *replaying.COMMANDS,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="dejaspam")
def dejaspam() -> None:
    """Keep spam off mailing lists, by remembering what their moderators accepted and refused.

    \b
      dejaspam learn --list dev@example.org --ham archive.mbox.gz
      dejaspam learn --list dev@example.org --spam junk/
      dejaspam check --list dev@example.org post.eml

    State lives in the folder DEJASPAM_HOME, with optional settings in its config.toml.
    """


def run() -> None:
    try:
        sys.exit(dejaspam.main(prog_name="dejaspam", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(2)
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "dejaspam"
        warn(f"{error.format_message()} See `{command} --help`.")
        sys.exit(TEMPFAIL if sys.argv[1] == "filter" else 2)
    except click.ClickException as error:
        warn(error.format_message())
    except click.Abort:
        sys.exit(130)
    except DejaspamError as error:
        warn(str(error))
    except OSError as error:
        warn(f"{os.fsdecode(error.filename)}: {error.strerror}" if error.filename else str(error))
    sys.exit(1)
