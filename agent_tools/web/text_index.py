"""Ranked full-text search, on SQLite's FTS5."""

import re
import sqlite3
import threading
import unicodedata
from collections.abc import Iterable

_QUERY_WORDS = 32
_TITLE_WEIGHT = 5
_SNIPPET_WORDS = 48
# Kana and Han are written without spaces, so each character is indexed as a word.
_UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff]")
_BREAK = "\u200b"


def words(text: str) -> list[str]:
    """Without case, width, Latin accents or punctuation."""
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.lower()))
    return _split(_indexed(plain))


def _indexed(text: str) -> str:
    composed = unicodedata.normalize("NFC", text).replace("\0", " ")
    return _UNSPACED.sub(rf"{_BREAK}\g<0>{_BREAK}", composed)


def _split(text: str) -> list[str]:
    return "".join(c if unicodedata.category(c)[0] in "LNM" else " " for c in text).split()


class TextIndex:
    def __init__(self, rows: Iterable[tuple[int, str, str]]) -> None:
        """Each row is a number, a title and a text."""
        self._lock = threading.Lock()
        self._database = sqlite3.connect(":memory:", check_same_thread=False)
        self._database.execute(
            "CREATE VIRTUAL TABLE pages USING "
            "fts5(title, text, tokenize = 'porter unicode61 remove_diacritics 2')"
        )
        with self._database:
            self._database.executemany(
                "INSERT INTO pages (rowid, title, text) VALUES (?, ?, ?)",
                ((number, _indexed(title), _indexed(text)) for number, title, text in rows),
            )

    def find(self, query: str, most: int) -> list[tuple[int, str]]:
        """The number and snippet of the best rows: those with every word, then those with any."""
        terms = list(dict.fromkeys(_split(_indexed(query))))[:_QUERY_WORDS]
        if not terms:
            return []
        # A word holds no quote, and in quotes it is never an operator.
        every, some = (joint.join(f'"{term}"' for term in terms) for joint in (" AND ", " OR "))
        with self._lock:
            best = self._ranked(every, most)
            if len(best) < most:
                best += [number for number in self._ranked(some, most) if number not in best]
            return [(number, self._snippet(some, number)) for number in best[:most]]

    def _ranked(self, match: str, most: int) -> list[int]:
        rows = self._database.execute(
            "SELECT rowid FROM pages WHERE pages MATCH ? ORDER BY bm25(pages, ?, 1), rowid LIMIT ?",
            (match, _TITLE_WEIGHT, most),
        )
        return [number for (number,) in rows]

    def _snippet(self, match: str, number: int) -> str:
        (text,) = self._database.execute(
            "SELECT snippet(pages, 1, '', '', '...', ?) FROM pages "
            "WHERE pages MATCH ? AND rowid = ?",
            (_SNIPPET_WORDS, match, number),
        ).fetchone()
        return " ".join(text.replace(_BREAK, "").split())
