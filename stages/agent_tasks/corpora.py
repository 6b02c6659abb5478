"""One corpus for a release whose sources each bring their own."""

from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa

from ...agent_tools.web.corpus import Corpus, corpus_table, read_corpus
from ...core.errors import InputError


def joined_corpus(files: Iterable[Path]) -> pa.Table:
    documents = [document for path in files for document in read_corpus(path).documents]
    try:
        return corpus_table(Corpus(documents).documents)
    except InputError as error:
        raise InputError(
            f"the sources' corpora disagree: {error} Build one of them with another `seed`."
        ) from None
