"""`local:` with real small models. What they say is not checked, only that it is in form."""

import pytest
import torch
from support import picture, table
from support.chat import SKILLS, Number, ask, request, skill_rows

from benchloom import api
from benchloom.models.chat.endpoint import Endpoint
from benchloom.models.chat.local_backend import LocalBackend, _telling_starts, _tool_calls
from benchloom.models.chat.messages import Guide, Picture, ReplyType, Tool
from benchloom.models.pinning import PinnedModel, remote_revision
from benchloom.prompts.library import Prompts
from benchloom.schemas.dimensions import given_set
from benchloom.schemas.item import Item
from benchloom.schemas.models import ModelSettings
from benchloom.schemas.recipe import Dimensions
from benchloom.stages.dimensions.ballots import Ballot

TEXT, VISION = "HuggingFaceTB/SmolLM2-135M-Instruct", "HuggingFaceTB/SmolVLM-256M-Instruct"
PICTURE = Picture.of(picture(1), "image/png", 96)


def local(name):
    pinned = PinnedModel("language", name, *remote_revision("language", name), "float32")
    return Endpoint(f"local:{name}", ModelSettings(), pinned)


def test_a_local_model_votes_for_listed_names_only_and_for_nothing(project):
    project.write("a.jsonl", skill_rows(3))
    dimensions = {"given": SKILLS, "model": f"local:{TEXT}", "voters": 1}
    result = project.build("a.jsonl", dimensions=dimensions, budget={"usd": 0})
    assert {entry["dimension"] for entry in table(result.release)} <= {*SKILLS, "Other"}
    assert (result.spend["calls"], result.spend["usd"], result.counts["kept"]) == (3, 0, 3)


def test_a_reply_that_runs_past_its_limit_or_the_context_is_named(tmp_path):
    story = request(local(TEXT), "Tell a long story.", reply_tokens=3)
    cut, long = ask(tmp_path, story, request(local(TEXT), "word " * 9000))
    assert (cut.fault.code, cut.reply.usage.output_tokens) == ("reply_truncated", 3)
    assert "the model has 8192" in long.reply.text


def test_a_request_that_the_chat_template_refuses_is_a_named_failure(tmp_path, monkeypatch):
    model = local(TEXT)
    refusing = "{{ raise_exception('Roles must alternate') }}"
    monkeypatch.setattr(LocalBackend(model.pinned)._processor, "chat_template", refusing)
    (answer,) = ask(tmp_path, request(model))
    assert (answer.fault.code, answer.reply.text) == (
        "model_error",
        "TemplateError: Roles must alternate",
    )


def test_a_text_model_is_never_asked_blind_in_silence(tmp_path):
    with pytest.raises(api.InputError, match="cannot see pictures"):
        ask(tmp_path, request(local(TEXT), PICTURE, "What is this?"))


def test_pictures_and_tools_reach_a_vision_model_and_text_stays_text():
    model = local(VISION)
    backend = LocalBackend(model.pinned)
    tool = Tool("zoom", "Enlarge.", Number)
    inputs = backend._inputs(request(model, "Is <image> a tag?", PICTURE, tools=(tool,)))
    text = backend._tokenizer.decode(inputs["input_ids"][0])
    assert text.index("zoom: Enlarge.") < text.index("Is < image> a tag?") < text.index("<image>")
    assert len(inputs["pixel_values"]) == 1


def test_tool_calls_are_read_from_tags():
    whole, broken = _tool_calls(
        '<tool_call>{"name": "zoom", "arguments": {"value": 2}}</tool_call><tool_call>{'
    )
    assert (whole.name, whole.arguments, broken.name) == ("zoom", '{"value": 2}', "")


def test_a_model_that_cannot_chat_is_explained(project):
    project.write("a.jsonl", skill_rows(1))
    project.write("empty/config.json", "{}")
    with pytest.raises(api.InputError, match="the language model 'empty' could not be loaded"):
        project.build("a.jsonl", dimensions={"given": SKILLS, "model": "local:empty"})


class Shelf(ReplyType):
    names: list[str]
    count: int


def test_a_small_model_is_held_to_the_schema_and_its_bounds(tmp_path):
    bounds = {"names": {"minItems": 2, "maxItems": 2, "items": {"enum": ["oak", "elm"]}}}
    asked = request(local(TEXT), "Write a poem.", reply_type=Shelf, guide=Guide(bounds))
    (answer,) = ask(tmp_path, asked)
    assert len(answer.value.names) == 2
    assert set(answer.value.names) <= {"oak", "elm"}


def test_the_pick_is_the_likeliest_whole_name_with_or_without_a_shared_opening():
    backend = LocalBackend(local(TEXT).pinned)
    tokenizer, network = backend._tokenizer, backend._network
    names = ["the zebra quartz", "Paris", "the city of Rome"]
    spellings = {tuple(tokenizer.encode(" " + name)): name for name in names}
    with torch.inference_mode():
        for country in ("Peru", "France", "Italy"):
            text = "Here is a quiz on the capitals of the world. " * 8 + f"That of {country} is"
            inputs = tokenizer(text, return_tensors="pt")
            start, expected = inputs["input_ids"].shape[1], {}
            for tokens, name in spellings.items():
                whole = torch.cat([inputs["input_ids"], torch.tensor([tokens])], dim=1)
                logits = network(whole).logits[0, start - 1 : -1].log_softmax(-1)
                expected[name] = float(logits[range(len(tokens)), tokens].sum())
            found = backend._scorer.likelihoods(inputs, spellings)
            assert found == pytest.approx(expected, abs=0.01)
            best = backend._scorer.likeliest(inputs, spellings, dict.fromkeys(names, 0))
            assert spellings[best] == max(expected, key=expected.get)
    assert backend._scorer._opening


@pytest.mark.slow
def test_a_vision_model_votes_on_a_picture(project):
    rows = [row | {"image": project.write("a.png", picture(1)).name} for row in skill_rows(1)]
    project.write("a.jsonl", rows)
    dimensions = {"given": SKILLS, "model": f"local:{VISION}", "voters": 1}
    (entry,) = table(project.build("a.jsonl", dimensions=dimensions).release)
    assert entry["votes"][0] in {*SKILLS, "Other"}


def test_names_are_scored_as_far_as_it_takes_to_tell_them_apart():
    spellings = {(1, 2): "a", (1, 2, 3): "ab", (4, 5, 6): "c", (7, 5, 6): "c"}
    assert _telling_starts(spellings, 0) == {(1, 2, 0): "a", (1, 2, 3): "ab", (4,): "c", (7,): "c"}


def test_a_local_voter_is_shown_codes_in_words_and_one_list_for_all_items():
    dimensions = given_set(Dimensions(given="a2eval").given, []).dimensions
    ballot = Ballot(Prompts(), dimensions, [local(TEXT)], 0)
    first, second = (ballot.request(Item("s", "", question=text), 0) for text in ("Why?", "Who?"))
    text = first.messages[0].text
    assert "- Dynamic scenes: How things move" in text
    assert "DynScene" not in text
    assert text.replace("Why?", "Who?") == second.messages[0].text
    assert first.guide.spelt["DynScene"] == "Dynamic scenes"
