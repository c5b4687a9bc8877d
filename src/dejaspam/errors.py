"""The errors that dejaspam raises on purpose. Each message is one line, written for its user."""


class DejaspamError(Exception):
    """Something that the user can put right."""


class SourceError(DejaspamError):
    """A source of mail is missing, damaged or not mail."""


class SettingsError(DejaspamError):
    """A setting is unknown or has a bad value."""


class NotFoundError(DejaspamError):
    """No list, batch or post goes by that name."""


class StoreError(DejaspamError):
    """The database could not be read or written."""
