"""Paid replies and spend as earlier versions stored them. Add a folder; never edit one."""

import shutil

import pytest
from support import ROOT

from benchloom import api
from benchloom.models.chat.endpoint import Endpoint
from benchloom.models.chat.spend_ledger import SpendLedger
from benchloom.schemas.recipe_file import load_recipe


@pytest.mark.parametrize(
    "stored", sorted((ROOT / "tests/stored/caches").iterdir()), ids=lambda p: p.name
)
def test_stored_replies_spend_and_batches_are_found_again(tmp_path, stored):
    folder = shutil.copytree(stored, tmp_path / "copy")
    result = api.build(folder / "recipe.yaml", dry_run=True)
    assert {row["model"]: row["calls"]["high"] for row in result.estimate} == {
        "live": 0,
        "batched": 2,
    }
    assert result.spend["total_usd"] - result.spend["unconfirmed_usd"] == pytest.approx(0.001292)
    model = Endpoint("batched", load_recipe(folder / "recipe.yaml").models["batched"])
    account = SpendLedger(folder / "cache/spend/stored.sqlite", "a later run", None)
    assert [batch.remote for batch in account.open_batches(model)] == ["batches/b0"]
