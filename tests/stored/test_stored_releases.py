"""Releases as earlier versions wrote them. Add a folder for a new format; never edit one."""

import pytest
from support import ROOT, rows_of

LASTING = ["content_hash", "question", "choices", "answer", "answers", "images", "media", "license"]


@pytest.mark.parametrize(
    "release", sorted((ROOT / "tests/stored/releases").iterdir()), ids=lambda p: p.name
)
def test_a_stored_release_opens_whole(project, release):
    result = project.build({"name": "old", "path": str(release)}, embed={"image": None})
    again = {row["source_id"]: row for row in rows_of(result.release)}
    stored = rows_of(release)
    assert len(stored) == len(again) == 4
    for row in stored:
        assert [again[row["id"]][key] for key in LASTING] == [row[key] for key in LASTING]
