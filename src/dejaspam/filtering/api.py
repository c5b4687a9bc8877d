"""The names that `import dejaspam` gives."""

from dejaspam.errors import DejaspamError, NotFoundError, SettingsError, SourceError, StoreError
from dejaspam.filtering.filter import Filter
from dejaspam.filtering.results import Explanation, Learnt, ListStatus, Neighbour, Verdict, Word
from dejaspam.mail.sources import Message, read_sources
from dejaspam.store.lessons import SITE

__all__ = [
    "SITE",
    "DejaspamError",
    "Explanation",
    "Filter",
    "Learnt",
    "ListStatus",
    "Message",
    "Neighbour",
    "NotFoundError",
    "SettingsError",
    "SourceError",
    "StoreError",
    "Verdict",
    "Word",
    "read_sources",
]
