"""Handing mail to the site's mail server, and releasing posts from quarantine."""

import re
import smtplib
import subprocess
from collections.abc import Sequence

from dejaspam.errors import DeliveryError
from dejaspam.filtering.filter import Filter
from dejaspam.mail import marking
from dejaspam.mail.post import Post, read_post
from dejaspam.store.quarantine import Kept

_SECONDS = 50


def release(site: Filter, id: str, *, again: bool = False) -> tuple[Kept, Post]:
    """Re-inject a quarantined post with its envelope and a pass. It stays kept if that fails."""
    kept, raw = site.quarantine.get(id)
    post, head = read_post(raw), marking.head_of(raw)
    secret = site.quarantine.begin_release(kept, post, again=again)
    # Postfix would take the marks of the first delivery for a loop, and bounce the post.
    fresh = marking.without(head[marking.envelope_end(head) :], "Delivered-To|Return-Path")
    raw = marking.marked(fresh, [(marking.PASS, secret)]) + raw[len(head) :]
    try:
        if command := site.settings.of(kept.list).release_command:
            _run(command, raw)
        else:
            send(site.settings.smtp, kept.envelope or kept.sender, kept.recipient, raw)
    except DeliveryError:
        site.quarantine.end_release(id, sent=False)
        raise
    site.quarantine.end_release(id, sent=True)
    return kept, post


def send(server: str, sender: str, recipient: str, raw: bytes) -> None:
    host, _, port = server.rpartition(":")
    options = [] if raw.isascii() else ["BODY=8BITMIME"]
    options += [] if (sender + recipient).isascii() else ["SMTPUTF8"]
    try:
        with smtplib.SMTP(host.strip("[]"), int(port), "localhost", _SECONDS) as smtp:
            smtp.sendmail(sender, [recipient], re.sub(rb"\r?\n", b"\r\n", raw), options)
    except OSError as error:
        raise DeliveryError(f"the mail server at {server} did not take it: {error}") from None


def _run(command: Sequence[str], raw: bytes) -> None:
    try:
        subprocess.run(command, input=raw, check=True, timeout=_SECONDS)
    except (OSError, subprocess.SubprocessError) as error:
        raise DeliveryError(f"`release_command` did not take it: {error}") from None
