"""One account for machines that share only an S3 store.

Each keeps a copy of the SQLite file. A change counts once it is the next entry of a numbered log,
which the store lets only one writer create. So it is on record before the call is sent.
"""

import json
import sqlite3
import uuid
from contextlib import closing
from pathlib import Path
from typing import Any

from filelock import FileLock

from ...core.errors import BenchloomError, InputError
from ...core.storage import store

FORMAT = 1

_KEYS = {"calls": "id", "batches": "label", "facts": "name"}
_MOST_AT_ONCE = 256


class OvertakenError(Exception):
    """The account changed meanwhile, so the decision has to be made again."""


class AccountLog:
    def __init__(self, stored: Path, copy: Path) -> None:
        """The file at `stored` is the account as some run left it, and says where in the log."""
        self._stored, self._copy = stored, copy
        copy.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{copy}.lock"):
            found = store.object_at(stored)
            if not copy.exists() and found and (version := found.version()):
                found.download(partial := copy.with_suffix(".partial"), version.size)
                partial.replace(copy)

    def watch(self, db: sqlite3.Connection) -> None:
        db.execute("CREATE TEMP TABLE touched (name, key)")
        for table, key in _KEYS.items():
            for event, row in (("INSERT", "NEW"), ("UPDATE", "NEW"), ("DELETE", "OLD")):
                db.execute(
                    f"CREATE TEMP TRIGGER {table}_{event} AFTER {event} ON main.{table} "
                    f"BEGIN INSERT INTO touched VALUES ('{table}', {row}.{key}); END"
                )

    def catch_up(self, db: sqlite3.Connection) -> None:
        count = 1
        while True:
            first = _position(db) + 1
            entries = store.overlapped(self._entry, range(first, first + count), self._stored)
            with db:
                db.execute("BEGIN IMMEDIATE")
                for number, rows in enumerate(entries, first):
                    if rows is None:
                        return
                    # Another worker of this machine may have been quicker.
                    if number == _position(db) + 1:
                        _replay(db, rows)
                        _advance(db, number)
            count = min(2 * count, _MOST_AT_ONCE)

    def append(self, db: sqlite3.Connection) -> None:
        """The changes of the open transaction."""
        rows = []
        for table, key in db.execute("SELECT DISTINCT * FROM touched").fetchall():
            found = db.execute(f"SELECT * FROM {table} WHERE {_KEYS[table]} = ?", [key])
            rows.append([table, key, found.fetchone()])
        if not rows:
            return
        entry = json.dumps({"format": FORMAT, "write": uuid.uuid4().hex, "rows": rows})
        target = store.object_at(self._path(number := _position(db) + 1))
        assert target
        if not target.swap(entry.encode(), None):
            raise OvertakenError
        _advance(db, number)

    def save(self, db: sqlite3.Connection) -> None:
        """So that the next run need not read the whole log."""
        with closing(sqlite3.connect(path := self._copy.with_suffix(".saved"))) as saved:
            db.backup(saved)
        store.push_file(path, self._stored)

    def _path(self, number: int) -> Path:
        return self._stored.with_suffix(".log") / f"{number:012}.json"

    def _entry(self, number: int) -> list[Any] | None:
        try:
            entry = json.loads(store.read(path := self._path(number)))
            if entry["format"] > FORMAT:
                raise InputError(f"{path} has spend format {entry['format']}. Upgrade Benchloom.")
            return [(table, _KEYS[table], key, row) for table, key, row in entry["rows"]]
        except FileNotFoundError:
            return None
        except (ValueError, KeyError, TypeError):
            raise BenchloomError(
                f"{self._path(number)} is damaged. Restore it, or move its folder away; the "
                "replies are kept, and the budget then counts from the last run that ended."
            ) from None


def _position(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT total(value) FROM facts WHERE name = 'logged'").fetchone()[0])


def _advance(db: sqlite3.Connection, number: int) -> None:
    db.execute("INSERT OR REPLACE INTO facts VALUES ('logged', ?)", [number])
    db.execute("DELETE FROM touched")


def _replay(db: sqlite3.Connection, rows: list[Any]) -> None:
    for table, column, key, row in rows:
        db.execute(f"DELETE FROM {table} WHERE {column} = ?", [key])
        if row:
            db.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)
