"""The errors that dejaspam raises on purpose. Each message is one line, written for its user."""


class DejaspamError(Exception):
    """Something that the user can put right."""


class SourceError(DejaspamError):
    """A source of mail is missing, damaged or not mail."""


class SettingsError(DejaspamError):
    """A setting is unknown or has a bad value."""


class AddressError(DejaspamError):
    """No list could go by that name."""


class NotFoundError(DejaspamError):
    """No list, batch or post goes by that name."""


class UnknownListError(NotFoundError):
    """Its message names the lists that there are, so it is for the site's administrator alone."""


class StoreError(DejaspamError):
    """The database could not be read or written."""


class DeliveryError(DejaspamError):
    """A mail server or list server could not be reached, or refused."""
