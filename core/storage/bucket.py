"""Objects on an S3-compatible store. Its address and keys come from AWS's standard settings."""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from functools import lru_cache
from pathlib import Path
from typing import Any

from ..errors import BenchloomError, InputError
from ..extras import require

CONNECTIONS = 16
NO_CONDITIONS = (
    "ignores or refuses conditional writes (If-None-Match and If-Match), so neither the budget nor "
    "the locks could hold. Upgrade the store, or use a shared folder."
)

# Above this, boto3 moves a file in parts, and tries each again by itself.
_LARGE_BYTES = 64 << 20
_ABSENT = ("404", "NoSuchKey", "NotFound")
_OVERTAKEN = ("PreconditionFailed", "ConditionalRequestConflict")
_DENIED = ("403", "AccessDenied", "InvalidAccessKeyId", "SignatureDoesNotMatch", "ExpiredToken")
_KEYS = "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE"


class _OvertakenError(Exception):
    pass


@dataclass(frozen=True)
class Version:
    """`tag` changes with the content. `age` is in seconds, by the store's own clock."""

    tag: str
    size: int
    age: float


@lru_cache(maxsize=1)
def _client(settings: tuple[tuple[str, str], ...]) -> Any:
    import boto3
    from botocore.config import Config

    # More than boto3's three, because a reply that cannot be stored has been paid for.
    tries = {} if "AWS_MAX_ATTEMPTS" in dict(settings) else {"total_max_attempts": 6}
    config = Config(
        retries={"mode": "standard", **tries}, max_pool_connections=64, connect_timeout=10
    )
    return boto3.session.Session().client("s3", config=config)


def _now(response: dict[str, Any]) -> float:
    date = response["ResponseMetadata"]["HTTPHeaders"].get("date")
    return parsedate_to_datetime(date).timestamp() if date else time.time()


def _version(about: dict[str, Any], now: float) -> Version:
    size = about.get("Size", about.get("ContentLength", 0))
    return Version(about["ETag"], size, now - about["LastModified"].timestamp())


@dataclass(frozen=True)
class Object:
    """Or a prefix. Reading one that is absent raises FileNotFoundError."""

    bucket: str
    key: str

    def __str__(self) -> str:
        return f"s3://{self.bucket}/{self.key}"

    def version(self) -> Version | None:
        try:
            with self._asking() as client:
                response = client.head_object(Bucket=self.bucket, Key=self.key)
                return _version(response, _now(response))
        except FileNotFoundError:
            return None

    def below(self) -> Iterator[tuple[str, Version]]:
        """By relative name, in order. A key that no file could be named after is passed over."""
        prefix = self.key and f"{self.key}/"
        with self._asking() as client:
            pages = client.get_paginator("list_objects_v2")
            for page in pages.paginate(Bucket=self.bucket, Prefix=prefix):
                for about in page.get("Contents", ()):
                    name = about["Key"].removeprefix(prefix)
                    if not {"", ".", ".."}.intersection(name.split("/")):
                        yield name, _version(about, _now(page))

    def names(self) -> list[str]:
        """Of the objects directly below."""
        prefix = self.key and f"{self.key}/"
        with self._asking() as client:
            pages = client.get_paginator("list_objects_v2")
            return [
                about["Key"].removeprefix(prefix)
                for page in pages.paginate(Bucket=self.bucket, Prefix=prefix, Delimiter="/")
                for about in page.get("Contents", ())
            ]

    def read(self) -> tuple[bytes, Version]:
        with self._asking() as client:
            response = client.get_object(Bucket=self.bucket, Key=self.key)
            return response["Body"].read(), _version(response, _now(response))

    def write(self, data: bytes, **condition: str) -> str:
        with self._asking() as client:
            response = client.put_object(Bucket=self.bucket, Key=self.key, Body=data, **condition)
            return str(response["ETag"])

    def swap(self, data: bytes, tag: str | None) -> str | None:
        """Write only over this tag, or over nothing. None if another writer came first."""
        try:
            return self.write(data, **({"IfMatch": tag} if tag else {"IfNoneMatch": "*"}))
        except (_OvertakenError, FileNotFoundError):
            pass
        # A write whose answer was lost is sent again, and is then overtaken by itself.
        try:
            found, version = self.read()
        except FileNotFoundError:
            return None
        return version.tag if found == data else None

    def download(self, target: Path, size: int) -> None:
        with self._asking() as client, target.open("wb") as file:
            if size > _LARGE_BYTES:
                client.download_fileobj(self.bucket, self.key, file)
            else:
                response = client.get_object(Bucket=self.bucket, Key=self.key)
                shutil.copyfileobj(response["Body"], file)

    def upload(self, source: Path) -> str:
        if source.stat().st_size <= _LARGE_BYTES:
            return self.write(source.read_bytes())
        with self._asking() as client, source.open("rb") as file:
            client.upload_fileobj(file, self.bucket, self.key)
            return str(client.head_object(Bucket=self.bucket, Key=self.key)["ETag"])

    def copy_from(self, other: "Object") -> None:
        with other._asking() as client:
            client.copy({"Bucket": other.bucket, "Key": other.key}, self.bucket, self.key)

    def delete(self) -> None:
        with self._asking() as client:
            client.delete_object(Bucket=self.bucket, Key=self.key)

    @contextmanager
    def _asking(self) -> Iterator[Any]:
        """Only an error's code or kind is passed on, since its text may hold a key."""
        require("boto3")
        from botocore import exceptions

        try:
            try:
                settings = (pair for pair in os.environ.items() if pair[0].startswith("AWS_"))
                client = _client(tuple(settings))
            except ValueError:
                raise InputError("AWS_ENDPOINT_URL or the region is malformed.") from None
            yield client
        except exceptions.ClientError as error:
            raise self._refusal(error.response.get("Error", {}).get("Code", "")) from None
        except (exceptions.NoCredentialsError, exceptions.PartialCredentialsError):
            raise InputError(f"{self}: there are no keys for the store. Set {_KEYS}.") from None
        except exceptions.BotoCoreError as error:
            raise self._refusal(type(error).__name__) from None

    def _refusal(self, code: str) -> Exception:
        if code in _ABSENT:
            return FileNotFoundError(f"{self} does not exist")
        if code in _OVERTAKEN:
            return _OvertakenError()
        if code in _DENIED:
            return InputError(
                f"{self}: the store refused access ({code}). Check {_KEYS}, and that these may "
                "list, get, put and delete there."
            )
        if code == "NoSuchBucket":
            return InputError(f"{self}: there is no such bucket. Create it, or correct the name.")
        if code == "NotImplemented":
            return InputError(f"the store of {self} {NO_CONDITIONS}")
        return BenchloomError(
            f"{self}: the store failed or cannot be reached ({code}). Check AWS_ENDPOINT_URL, the "
            "region and the network, and run the command again; finished work is kept."
        )
