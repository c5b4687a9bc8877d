"""Undoing the usual disguises: case, accents, look-alike letters and invisible characters."""

import unicodedata

import numpy as np

from dejaspam.kernels import Array, kernel

# A folded character is its code, with its kind in the bits above.
KIND = 24
DROPPED, SPACE, LETTER, UNSPACED, MARK = 1, 2, 3, 4, 5

_LOOK_ALIKES = dict(
    zip(
        "авекмнорстухіјѕԁһӏԛԝαβεζηικμνορτυχϲɑɡıøłđᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘʀꜱᴛᴜᴠᴡʏᴢ‘’“”–—",
        "abekmhopctyxijsdhlqwabezhikmvoptuxcagioldabcdefghijklmnoprstuvwyz''\"\"--",
        strict=True,
    )
)
_CAPITAL_LOOK_ALIKES = {"Ν": "n", "Υ": "y"}  # Greek capitals that their small letters don't match.
_BLANKS = "\u115f\u1160\u2800\u3164\uffa0"  # Letters and symbols by name, but nothing to see.
_UNSPACED = "CJK", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR"

_table = np.zeros(0x110000, np.uint32)  # Filled as characters are met.


def fold(text: str) -> Array:
    """One folded code for each character of `text`."""
    codes = np.frombuffer(text.encode("utf-32-le", "replace"), np.uint32)
    folded = np.empty_like(codes)
    if not _look_up(_table, codes, folded):
        for code in np.unique(codes[folded == 0]).tolist():
            _table[code] = _fold(chr(code))
        _look_up(_table, codes, folded)
    return folded


@kernel
def _look_up(table: Array, codes: Array, folded: Array) -> bool:
    """Fill `folded`, and say whether the table had every code."""
    known = True
    for place, code in enumerate(codes):
        folded[place] = table[code]
        known &= folded[place] != 0
    return known


def _fold(character: str) -> int:
    if character.isspace() or character in _BLANKS:
        return SPACE << KIND | ord(" ")
    category, code = unicodedata.category(character), ord(character)
    if category in ("Cf", "Cc", "Me") or 0x300 <= code <= 0x36F or 0xFE00 <= code <= 0xFE0F:
        return DROPPED << KIND
    plain = unicodedata.normalize("NFKD", character)[0]
    if ord(plain) >= 0x530:  # Beyond Latin, Greek and Cyrillic, a decomposition is not an accent.
        plain = unicodedata.normalize("NFKC", character)[0]
    plain = _CAPITAL_LOOK_ALIKES.get(plain) or plain.lower()[0]
    plain = _LOOK_ALIKES.get(plain, plain)
    if unicodedata.name(plain, "").startswith(_UNSPACED):
        return UNSPACED << KIND | ord(plain)
    return (LETTER if plain.isalnum() or category[0] == "M" else MARK) << KIND | ord(plain)
