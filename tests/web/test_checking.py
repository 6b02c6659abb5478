"""Labelling a sample blind, and what the next build makes of it."""

import re

import pytest
from support import rows_of
from support.labelling import rows_of_kinds
from support.review import build_suite, lines_of, serving

from benchloom import api
from benchloom.publish.public_copy import PublicCopy
from benchloom.schemas.release import Published
from benchloom.schemas.release_reader import Release

ROWS = rows_of_kinds("count", "why", "colour")


def check(labelled, choose, **options):
    """Returns the pages that were shown, and the result."""
    pages = []
    with serving(labelled.result.release, check=True, **options) as served:
        while "That was the last item" not in (text := served.ask().text):
            question = text.partition('class="question"')[2].partition("</div>")[0]
            assert served.ask(len(pages), {"dimension": choose(question)}).status == 303
            pages.append(text)
    return pages, served.result


def person(question):
    """Takes a question about colour for one about the scene."""
    return "QuantNum" if "many" in question else "PhysCaus" if "Why" in question else "SceneAct"


def test_a_blind_sample_gives_each_dimension_its_precision_and_changes_no_item(labelled):
    labelled.label(ROWS, given="a2eval")
    before = rows_of(labelled.result.release)
    pages, result = check(labelled, person, per_dimension=5)
    assert result.counts == {"checked": 15, "unchecked": 0}
    assert len({re.sub(r'action="\d+"', "", page.partition("<aside>")[2]) for page in pages}) == 1
    assert not any(
        word in page.partition("<main>")[2] for page in pages for word in ("s0", "votes")
    )
    assert {(line["format"], line["decision"]) for line in lines_of(result.decisions)} == {
        (3, "check")
    }
    labelled.label(ROWS, given="a2eval")
    assert rows_of(labelled.result.release) == before
    assert "checked on 15 random items" in labelled.card
    assert re.search(r"\| QuantNum .*\| 100% \(57% to 100%; 5 of 5\) \|", labelled.card)
    assert re.search(r"\| PercepObj .*\| 0% \(0% to 43%; 0 of 5\) \|", labelled.card)
    with serving(labelled.result.release) as served:
        assert "36 undecided" in served.ask().text

    public = labelled.folder / "public"
    PublicCopy(Release.open(labelled.result.release), Published(repo="o/n", hidden=["test"])).write(
        {}, public.mkdir() or public, link=False
    )
    assert "0% (0% to 43%; 0 of 5)" in (public / "README.md").read_text()

    labelled.label(ROWS)
    assert "The labels are unchecked" in labelled.card
    assert any("15 items were checked against other" in note for note in labelled.result.warnings)


def test_no_item_can_be_skipped_and_only_a_listed_dimension_is_taken(labelled):
    labelled.label(ROWS, given="a2eval")
    with serving(labelled.result.release, check=True) as served:
        assert "Item 1 of 36" in served.ask(7).text
        assert served.ask(0, {"dimension": "Nonsense"}).status == 400
        assert served.ask(99, {"dimension": "Other"}).status == 400
    assert served.result.counts == {"checked": 0, "unchecked": 36}


def test_categories_have_no_votes_to_check(project):
    release = build_suite(project).release
    with pytest.raises(api.InputError, match="nothing to check"):
        api.review(release, check=True)
    with pytest.raises(api.InputError, match="--per-dimension is for --check"):
        api.review(release, per_dimension=3)
