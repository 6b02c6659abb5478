"""A text's words, as the search indexes them and as answers are compared."""

import re
import unicodedata

# Kana and Han are written without spaces, so each character is indexed as a word.
_UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff]")
BREAK = "\u200b"


def words(text: str) -> list[str]:
    """Without case, width, Latin accents or punctuation."""
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.lower()))
    return split(indexed(plain))


def indexed(text: str) -> str:
    composed = unicodedata.normalize("NFC", text).replace("\0", " ")
    return _UNSPACED.sub(rf"{BREAK}\g<0>{BREAK}", composed)


def split(text: str) -> list[str]:
    return "".join(c if unicodedata.category(c)[0] in "LNM" else " " for c in text).split()
