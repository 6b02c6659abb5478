"""How well hidden keys can be guessed from a public form. The benchmarks use it on real data."""

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier
from support import rows_of, table

# What a model is meant to read.
_ASKED = ["question", "choices", "answer", "images"]


def guessing_accuracy(release, public):
    """The best of a forest on all columns and of the three nearest open rows on each."""
    keys = {(row["question"], *row["choices"]): row["answer"] for row in rows_of(release)}
    rows = pd.DataFrame(rows_of(public))
    truth = np.array([keys[q, *c] for q, c in zip(rows["question"], rows["choices"], strict=True)])
    shown = rows["answer"].notna().to_numpy()
    ledger = pd.DataFrame(table(public)).reset_index(names="place in the ledger")
    twins = ledger["twin"].value_counts()
    columns = (
        rows.drop(columns=_ASKED).reset_index(names="place").merge(ledger, on="id", how="left")
    )
    columns["twins"] = columns["id"].map(twins)
    numbers = np.column_stack([_ranked(own) for _, own in columns.items()])
    guessers = [(RandomForestClassifier(50, random_state=0), numbers)]
    guessers += [(KNeighborsClassifier(3), own[:, None]) for own in numbers.T]
    return max(
        guesser.fit(own[shown], truth[shown]).score(own[~shown], truth[~shown])
        for guesser, own in guessers
    )


def _ranked(column):
    if pd.api.types.is_numeric_dtype(column):
        return column.astype(float).fillna(-1).to_numpy()
    return pd.factorize(column.map(str), sort=True)[0]
