"""moto's S3 on loopback, with the settings that keep every client on it."""

import itertools
import logging
import os
import threading
from contextlib import contextmanager

import boto3
import pytest
from moto.moto_server.werkzeug_app import create_backend_app
from werkzeug.serving import make_server

SECRET = "secret-7d41c09be2a35f68"


class StoreServer:
    def __init__(self):
        self._app, self._turn, self._buckets = (
            create_backend_app("s3"),
            threading.Lock(),
            itertools.count(),
        )
        # Sees each request first. It may change it, or return a status and a code to refuse it.
        self.meddle = lambda request: None
        logging.getLogger("werkzeug").setLevel(logging.ERROR)
        self._http = make_server("127.0.0.1", 0, self._answer, threaded=True)
        self.url = f"http://127.0.0.1:{self._http.port}"
        threading.Thread(target=self._http.serve_forever, args=(0.05,), daemon=True).start()

    def _answer(self, request, respond):
        if refusal := self.meddle(request):
            request["wsgi.input"].read(int(request.get("CONTENT_LENGTH") or 0))
            respond(f"{refusal[0]} Refused", [("Content-Type", "application/xml")])
            return [f"<Error><Code>{refusal[1]}</Code><Message>{SECRET}</Message></Error>".encode()]
        # S3 tests a condition and writes in one step. moto does so only if it is left alone.
        with self._turn:
            return list(self._app(request, respond))

    def bucket(self):
        name = f"bucket-{self._http.port}-{next(self._buckets)}"
        return Bucket(boto3.session.Session().resource("s3").create_bucket(Bucket=name))


class Bucket:
    def __init__(self, bucket):
        self._bucket, self.url = bucket, f"s3://{bucket.name}"

    def write(self, key, data):
        self._bucket.put_object(Key=key, Body=data)

    def upload(self, folder, prefix):
        for path in (path for path in folder.rglob("*") if path.is_file()):
            self.write(f"{prefix}/{path.relative_to(folder).as_posix()}", path.read_bytes())

    def listing(self, prefix=""):
        return [found.key for found in self._bucket.objects.filter(Prefix=prefix)]

    def read(self, key):
        return self._bucket.Object(key).get()["Body"].read()

    def delete(self, key):
        self._bucket.Object(key).delete()

    def files(self, prefix):
        return {
            key.removeprefix(f"{prefix}/"): self.read(key) for key in self.listing(f"{prefix}/")
        }


@contextmanager
def serving(mirror):
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            patch.delenv(name)
        settings = {
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_ACCESS_KEY_ID": "testing",
            "AWS_SECRET_ACCESS_KEY": SECRET,
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
            "AWS_MAX_ATTEMPTS": "1",
            "BENCHLOOM_MIRROR": str(mirror),
        }
        for name, value in settings.items():
            patch.setenv(name, value)
        server = StoreServer()
        patch.setenv("AWS_ENDPOINT_URL", server.url)
        yield server
        server._http.shutdown()
