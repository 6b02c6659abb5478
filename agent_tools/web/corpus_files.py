"""Read documents from a release's table, JSON Lines or a folder of pages."""

import json
import re
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import Any
from urllib.parse import quote

import pyarrow as pa
from pydantic import ValidationError
from w3lib.encoding import html_body_declared_encoding, read_bom

from ...core import limits
from ...core.errors import InputError, RowError, excerpt, first_fault
from ...core.media.pictures import decode_picture, require_loadable
from ...core.parquet import read_rows
from ...schemas.agent_tasks.key import CORPUS
from ...schemas.agent_tasks.records import Document
from ...schemas.models import is_address
from ...schemas.release import is_release
from ...schemas.release_reader import Release
from .answers import read_html

# The host of pages that are files. No real one can have this name.
_HOST = "https://corpus.example/"
_RECORDS = (".jsonl", ".ndjson", ".json")
_HTML = (".html", ".htm")
_PAGES = (*_HTML, ".md", ".txt")
_PICTURES = (".png", ".jpg", ".jpeg", ".webp", ".gif")


def read_documents(path: Path) -> list[Document]:
    try:
        if is_release(path):
            if not (table := Release.open(path).table(CORPUS)):
                raise InputError(f"{path} is a release with no corpus.")
            path = table
        if path.is_dir():
            documents = list(_folder(path))
        else:
            documents = list(_table(path) if path.suffix.lower() == ".parquet" else _records(path))
    except OSError as error:
        cause = error.strerror or "it is damaged"
        raise InputError(f"{error.filename or path} cannot be read: {cause}.") from None
    if not documents:
        kinds = ", ".join((*_RECORDS, *_PAGES))
        raise InputError(f"{path} holds no documents. A corpus is made of {kinds} files.")
    return documents


def _table(path: Path) -> Iterator[Document]:
    try:
        for row in read_rows(path):
            pairs = {key: {p["name"]: p["value"] for p in row[key]} for key in ("facts", "live")}
            image = row["image"] and row["image"]["bytes"]
            yield Document.model_validate(row | pairs | {"image": image})
    except (pa.ArrowException, KeyError, TypeError, ValidationError):
        raise InputError(
            f"{path} is not a release's corpus table. Save your own documents as JSON Lines."
        ) from None


def _folder(folder: Path) -> Iterator[Document]:
    paths = [
        path
        for path in sorted(folder.rglob("*"))
        if not any(part.startswith((".", "__MACOSX")) for part in path.relative_to(folder).parts)
        and path.is_file()
    ]
    pictures = {own.with_suffix(""): own for own in paths if own.suffix.lower() in _PICTURES}
    for path in paths:
        if path.suffix.lower() in _RECORDS:
            yield from _records(path)
        elif path.suffix.lower() in _PAGES:
            yield _page(path, folder, pictures.get(path.with_suffix("")))


def _page(path: Path, folder: Path, picture: Path | None) -> Document:
    if not (text := _text(path).strip()):
        raise InputError(f"{path} is empty. Fill it or remove it.")
    if path.suffix.lower() in _HTML:
        title, text, _ = read_html(text)
    else:
        title = heading[1].strip() if (heading := re.match(r"# +(.+)", text)) else ""
    name = path.relative_to(folder).as_posix().encode(errors="replace").decode()
    return Document(
        url=_HOST + quote(name),
        title=title or Path(name).stem.replace("_", " "),
        text=text,
        image=_picture(picture, str(path)) if picture else None,
    )


def _text(path: Path) -> str:
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a file.")
    if path.stat().st_size > limits.JSON_DOCUMENT_BYTES:
        raise InputError(f"{path} is larger than 2 GiB. Split it, and name the folder.")
    data = path.read_bytes()
    declared = html_body_declared_encoding(data) if path.suffix.lower() in _HTML else None
    try:
        text = data.decode(read_bom(data)[0] or declared or "utf-8")
        if "\0" not in text:
            return re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))
    except (UnicodeError, LookupError):
        pass
    raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.")


def _records(path: Path) -> Iterator[Document]:
    text = _text(path)
    if text.lstrip().startswith("["):
        records = [(f"record {at}", own) for at, own in enumerate(_json(text, path, 1), 1)]
    else:
        lines = enumerate((line.lstrip("\ufeff") for line in text.split("\n")), 1)
        records = [(f"line {at}", _json(line, path, at)) for at, line in lines if line.strip()]
    for place, record in records:
        yield _document(record, path.parent, f"{path}, {place}")


def _json(text: str, path: Path, line: int) -> Any:
    try:
        # Numbers stay as they were written: 1.50 is not 1.5 to an agent that must quote it.
        value = json.loads(
            text,
            parse_float=str,
            parse_int=str,
            parse_constant=lambda name: None if name == "NaN" else name,
            object_pairs_hook=_once,
        )
        json.dumps(value, ensure_ascii=False).encode()
        return value
    except json.JSONDecodeError as error:
        line += error.lineno - 1
        fault = f"not valid JSON ({error.msg}). Write one whole object on each line"
    except UnicodeError:
        fault = "holds half of a surrogate pair. Remove it"
    except RecursionError:
        fault = "nested too deeply"
    except KeyError as error:
        fault = f"an object has the key {excerpt(error.args[0])} twice. Remove one"
    raise InputError(f"{path}, line {line}: {fault}.")


def _once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record: dict[str, Any] = {}
    for key, value in pairs:
        if key in record:
            raise KeyError(key)
        record[key] = value
    return record


def _document(record: Any, folder: Path, place: str) -> Document:
    if not isinstance(record, dict):
        raise InputError(f"{place}: write an object with a url, a title and a text.")
    try:
        given = _once([(key.strip().lower(), value) for key, value in record.items()])
    except KeyError as error:
        raise InputError(f"{place}: has the key {excerpt(error.args[0])} twice.") from None
    absent = Document.model_fields.keys() - given.keys()
    for key in sorted(given.keys() - Document.model_fields.keys()):
        if meant := get_close_matches(key, absent, 1, 0.75):
            raise InputError(f"{place}: unknown key {excerpt(key)}. Did you mean '{meant[0]}'?")
    fields = {key: value for key, value in given.items() if value is not None}
    for key in ("facts", "live"):
        if isinstance(pairs := fields.get(key) or {}, dict):
            fields[key] = {name: _stated(own) for name, own in pairs.items() if own is not None}
    for key in ("url", "title", "image"):
        if isinstance(fields.get(key), str):
            fields[key] = fields[key].strip()
    if image := fields.pop("image", None):
        fields["image"] = _picture(_below(folder, image, place), place)
    try:
        document = Document.model_validate(fields)
    except ValidationError as error:
        raise InputError(
            f"{place}: {first_fault(error)}. A document has a url, a title and a text, and "
            "perhaps an image, and facts and live as objects of names and values."
        ) from None
    if not document.title:
        raise InputError(f"{place}: the title is empty. Facts are found by it, so give one.")
    if not is_address(document.url):
        raise InputError(f"{place}: url {excerpt(document.url)} must start with http(s)://.")
    return document


def _stated(value: Any) -> Any:
    if isinstance(value, list) and all(isinstance(own, str) for own in value):
        return "; ".join(value)
    return json.dumps(value) if isinstance(value, bool) else value


def _below(folder: Path, name: Any, place: str) -> Path:
    """A corpus from someone else must not put the user's other pictures before a model."""
    if isinstance(name, str) and "\0" not in name and len(name) < 1024:
        path = (folder / name.replace("\\", "/")).resolve()
        if path.is_relative_to(folder.resolve()) and path.is_file():
            return path
    raise InputError(f"{place}: image {excerpt(name)} must name a file in or below {folder}.")


def _picture(path: Path, place: str) -> bytes:
    try:
        require_loadable(path)
        data = path.read_bytes()
        decode_picture(data)
    except RowError as error:
        raise InputError(f"{place}: {path.name} {error.detail}.") from None
    return data
