"""Look into the public copy of a release."""

import io
import json

import pyarrow.parquet as pq
from support import files_of

from benchloom import api


def everything_in(folder):
    """Parquet is compressed, so its values are searched as well as its bytes."""
    files = files_of(folder)
    values = [
        pq.read_table(io.BytesIO(data)).to_pylist() for n, data in files.items() if ".parq" in n
    ]
    return repr([files, values])


def asked_on(release, server, out, **options):
    server.asked.clear()
    server.script = lambda asked: "A"
    api.evaluate(release, "openai:m", out, **options)
    return sorted(json.dumps(asked.body) for asked in server.asked)
