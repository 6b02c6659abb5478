"""`local:` with real small models. What they say is not checked, only that it is in form."""

import pytest
from support import picture, table
from support.chat import SKILLS, Number, ask, request, skill_rows

from benchloom import api
from benchloom.models.chat.endpoint import Endpoint
from benchloom.models.chat.local_backend import LocalBackend, _tool_calls
from benchloom.models.chat.messages import Picture, Tool
from benchloom.models.pinning import PinnedModel, remote_revision
from benchloom.schemas.models import ModelSettings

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
