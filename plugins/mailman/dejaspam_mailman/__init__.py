"""A Mailman 3 plugin that asks a dejaspam daemon about each post, and reports what moderators do."""

from __future__ import annotations

from configparser import ConfigParser
from pathlib import Path

from mailman.config import config
from mailman.interfaces.plugin import IPlugin
from zope.interface import implementer

from dejaspam_mailman.daemon import Daemon


@implementer(IPlugin)
class Plugin:
    name: str
    resource = None

    def pre_hook(self) -> None:
        pass

    def post_hook(self) -> None:
        from mailman.commands import eml_confirm
        from mailman.rest import post_moderation

        from dejaspam_mailman.lessons import Lessons
        from dejaspam_mailman.screening import Screened

        settings = ConfigParser(interpolation=None)
        path = Path(dict(config.plugin_configs)[self.name].configuration)
        settings.read_string(path.read_text("utf-8-sig"))
        daemon = Daemon(settings["dejaspam"]["url"], settings["dejaspam"]["token"])
        # Every way through a list's own rules ends in a terminal chain, so the list has its say first.
        stock = dict(config.chains)
        for name in "accept", "hold", "reject":
            config.chains[name] = Screened(name, stock, daemon)
        lessons = Lessons(daemon, Path(config.VAR_DIR, "dejaspam"))
        for module in post_moderation, eml_confirm:  # No event tells of a moderator's decision.
            module.handle_message = lessons.watching(module.handle_message)
        lessons.keep_trying()
