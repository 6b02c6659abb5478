"""The client through the real SDKs, against a loopback server."""

import json
import time
from dataclasses import replace
from email.utils import formatdate

import pytest
from support import files_of, picture
from support.chat import Number, ask, endpoint, new_client, request
from support.model_server import KEY, Http, Say

from benchloom.api import BenchloomError, InputError
from benchloom.models.chat.messages import Message, Picture, Tool
from benchloom.models.chat.service import FailureKind, http_error

pytestmark = pytest.mark.usefixtures("quick_retries")
both = pytest.mark.parametrize("provider", ["openai", "gemini"])


def png(seed):
    return Picture.of(picture(seed), "image/png", 96)


def in_turn(*replies):
    remaining = iter(replies)
    return lambda asked: next(remaining)


@both
def test_text_and_pictures_go_in_order_and_a_typed_reply_comes_back(server, tmp_path, provider):
    server.script = lambda asked: '{"value": 7}'
    asked = request(endpoint(provider), "a", png(1), "b", png(2), reply_type=Number)
    (answer,) = ask(tmp_path, asked)
    assert answer.value == Number(value=7)
    assert (answer.reply.model, answer.reply.usage.output_tokens) == ("m-snapshot", 4)
    assert server.asked[0].parts == ["a", picture(1), "b", picture(2)]
    assert server.asked[0].key == KEY
    assert '"additionalProperties": false' in json.dumps(server.asked[0].body)


@both
@pytest.mark.parametrize("reference", [(), (png(3),)])
def test_a_picture_comes_out_and_is_stored(server, tmp_path, provider, reference):
    server.script = lambda asked: Say(picture=picture(5))
    asked = request(endpoint(provider), "a bench", *reference, draw=True)
    assert [ask(tmp_path, asked)[0].reply.pictures for _ in range(2)] == [(picture(5),)] * 2
    (sent,) = server.asked
    assert (picture(3) in sent.body.get("upload", sent.parts)) == bool(reference)


@both
def test_a_tool_call_is_validated_and_its_result_goes_back(server, tmp_path, provider):
    server.script = in_turn(
        Say(tool=("zoom", {"value": "x"})), Say(tool=("zoom", {"value": 2})), "ok"
    )
    first = request(endpoint(provider), tools=(Tool("zoom", "Enlarge.", Number),))
    calls = ask(tmp_path, first)[0].reply.tool_calls
    assert [(call.name, json.loads(call.arguments)) for call in calls] == [("zoom", {"value": 2})]
    turns = (Message("assistant", (), calls), Message("tool", ("enlarged", png(4)), calls))
    assert ask(tmp_path, replace(first, messages=first.messages + turns))[0].value == "ok"
    sent = json.dumps(server.asked[-1].body)
    assert picture(4) in server.asked[-1].parts
    assert "enlarged" in sent
    assert ('"tool_call_id": "c1"' if provider == "openai" else '"c2lnbmVk"') in sent


@both
@pytest.mark.parametrize(
    ("said", "code", "calls"),
    [
        (Say('{"value": 1}', "length"), "reply_truncated", 1),
        (Say("I will not.", "refusal"), "reply_refused", 1),
        (Say(" \n"), "reply_empty", 3),
        (Say(None), "reply_empty", 3),
        (Say('{"value": "seven"}'), "reply_invalid", 3),
        (Say('{"a":' * 300), "reply_invalid", 3),
        (Http(400, {"error": {"message": "too long"}}), "model_error", 1),
        (Http(400, {"error": {"code": "content_policy_violation"}}), "reply_refused", 1),
        (Http(500), "model_error", 6),
    ],
)
def test_failures_are_named_and_never_replayed_as_answers(
    server, tmp_path, provider, said, code, calls
):
    server.script = lambda asked: said
    asked = request(endpoint(provider), reply_type=Number)
    (first,) = ask(tmp_path, asked)
    assert (first.fault.code, first.value, len(server.asked)) == (code, None, calls)
    server.script = lambda asked: '{"value": 3}'
    (replayed,) = ask(tmp_path, asked)
    assert (replayed.fault.code, replayed.stale) == (code, True)
    assert ask(tmp_path, asked, again=True)[0].value == Number(value=3)
    assert ask(tmp_path, asked, again=True)[0].value == Number(value=3)
    assert len(server.asked) == calls + 1


def test_a_killed_run_and_its_restart_do_not_pay_twice_for_a_refusal(server, tmp_path):
    server.script = lambda asked: Say("No.", "refusal")
    new_client(tmp_path).ask_all("test", [request(endpoint())])
    assert ask(tmp_path, request(endpoint()), again=True)[0].fault.code == "reply_refused"
    assert len(server.asked) == 1


@pytest.mark.parametrize(
    "text",
    [
        '```json\n{"value": 4}\n```',
        'Sure! {not json} then {"value": 4, "why": {"value": 9}}.',
        '<think>maybe {"value": 1}</think>{"value": 4}',
        '{"value": 1} No, wait: {"value": 4}',
    ],
)
def test_json_is_found_in_a_reply_that_wraps_it(server, tmp_path, text):
    server.script = lambda asked: text
    assert ask(tmp_path, request(endpoint(), reply_type=Number))[0].value == Number(value=4)


def test_a_repaired_reply_is_told_its_fault_and_is_replayed(server, tmp_path):
    server.script = in_turn('{"value": "many"}', '{"value": 2}')
    asked = request(endpoint(), reply_type=Number)
    assert [ask(tmp_path, asked, again=True)[0].value.value for _ in range(2)] == [2, 2]
    assert "value should be a valid integer" in server.asked[1].text


@both
def test_errors_bad_bodies_and_time_outs_are_tried_again(server, tmp_path, provider):
    faults = [Http(429), Http(503, b"<html>"), Http(200, b"<html>"), Http(200, {}), Http(200, [1])]

    def script(asked):
        if len(server.asked) == 1:
            time.sleep(1)
        return faults.pop() if faults and asked is not server.asked[0] else "fine"

    server.script = script
    assert ask(tmp_path, request(endpoint(provider, timeout=0.4)))[0].value == "fine"
    assert not faults


def test_what_is_in_the_key_and_what_is_not(server, tmp_path):
    server.script = lambda asked: Say(f"reply {len(server.asked)}", usage=(5, 50))
    base = request(endpoint(), "q", png(1))
    other = [
        replace(base, repeat=1),
        request(endpoint(), "q!", png(1)),
        request(endpoint(), "q", png(2)),
        request(endpoint(), png(1), "q"),
        replace(base, model=endpoint(model="n")),
        replace(base, model=endpoint(temperature=0.5)),
        replace(base, model=endpoint(effort="low")),
        replace(base, model=endpoint(base_url=f"{server.url}/other")),
        replace(base, tools=(Tool("zoom", "Enlarge.", Number),)),
    ]
    first = [answer.value for answer in ask(tmp_path, base, base, *other)]
    assert len(set(first)) == len(server.asked) == 1 + len(other)
    same = endpoint(concurrency=3, timeout=9, price=0, requests_per_minute=5, max_tokens=50)
    again = ask(tmp_path, base, replace(base, model=same), *other)
    assert [answer.value for answer in again] == first
    assert ask(tmp_path, replace(base, model=endpoint(max_tokens=49)))[0].value not in first


def test_a_higher_limit_asks_again_only_what_was_cut_off(server, tmp_path):
    server.script = lambda a: Say(
        "x", "length" if a.text == "long" and a.body["max_tokens"] < 99 else "stop"
    )
    for limit, faults in ((10, 1), (100, 0)):
        answers = ask(
            tmp_path, *(request(endpoint(max_tokens=limit), t) for t in ("short", "long"))
        )
        assert sum(answer.fault is not None for answer in answers) == faults
    assert sorted(asked.text for asked in server.asked) == ["long", "long", "short"]


def test_a_damaged_reply_is_asked_again_and_a_newer_one_is_left_alone(server, tmp_path):
    server.script = lambda asked: "fine"
    ask(tmp_path, request(endpoint()))
    (path,) = tmp_path.glob("replies/*/*")
    path.write_bytes(path.read_bytes()[:20])
    assert ask(tmp_path, request(endpoint()))[0].value == "fine"
    path.write_text('{"format": 2}')
    with pytest.raises(InputError, match="Upgrade Benchloom"):
        ask(tmp_path, request(endpoint()))
    assert len(server.asked) == 2


DAILY = {"quotaId": "GenerateRequestsPerDayPerProjectPerModel"}


@pytest.mark.parametrize(
    ("provider", "status", "error", "message"),
    [
        ("openai", 401, {"message": f"Incorrect key: {KEY}"}, "did not accept the key.*\\[key\\]"),
        ("openai", 429, {"code": "insufficient_quota"}, "has no quota left"),
        ("openai", 404, {"code": "model_not_found"}, "was not found"),
        ("gemini", 400, {"details": [{"reason": "API_KEY_INVALID"}]}, "did not accept the key"),
        ("gemini", 429, {"details": [{"violations": [DAILY]}]}, "has no quota left"),
        ("gemini", 429, {"details": [{"retryDelay": "7200s"}]}, "asks for a pause of 7200 s"),
    ],
)
def test_what_no_retry_can_mend_stops_at_once(server, tmp_path, provider, status, error, message):
    server.script = lambda asked: Http(status, {"error": error})
    model = endpoint(provider, concurrency=4)
    with pytest.raises(BenchloomError, match=message):
        ask(tmp_path, *(request(model, str(n)) for n in range(200)))
    assert len(server.asked) <= 4
    assert not list(tmp_path.glob("replies/*/*"))


@both
def test_a_server_that_is_off_stops_the_run(server, tmp_path, provider):
    server.stop()
    with pytest.raises(BenchloomError, match="cannot be reached"):
        ask(tmp_path, request(endpoint(provider)))


def test_retry_after_is_read_in_each_of_its_forms():
    def wait(body="", **headers):
        return http_error(
            429, body, {k.replace("_", "-"): v for k, v in headers.items()}
        ).retry_after

    assert [wait(retry_after="3"), wait(retry_after_ms="250", retry_after="1")] == [3, 0.25]
    assert wait(retry_after=formatdate(time.time() + 60, usegmt=True)) == pytest.approx(60, abs=5)
    assert [wait('{"retryDelay": "12.5s"}'), wait(retry_after="soon")] == [12.5, None]
    per_minute = "You exceeded your current quota, please check your plan and billing details"
    assert http_error(429, per_minute, {}).kind is FailureKind.RATE


def test_keys_go_only_where_the_recipe_sends_them_and_are_never_kept(server, tmp_path, monkeypatch):
    monkeypatch.setenv("OWN_KEY", " own-key-123456\n")
    server.script = lambda asked: f"you sent {asked.key} \ud83d"
    url = f"{server.url}/v1"
    models = [endpoint(), endpoint(model="a", base_url=url), endpoint(model="b", key_env="OWN_KEY")]
    answers = [ask(tmp_path, request(model))[0].value for model in models]
    assert [asked.key for asked in server.asked] == [KEY, "none", "own-key-123456"]
    assert answers == ["you sent [key] ?", "you sent none ?", "you sent [key] ?"]
    assert not any(KEY.encode() in data for data in files_of(tmp_path).values())
    with pytest.raises(BenchloomError, match="Set ABSENT_KEY"):
        ask(tmp_path, request(endpoint(model="c", key_env="ABSENT_KEY")))


def test_a_failure_rate_above_the_limit_stops_the_calls(server, tmp_path):
    server.script = lambda asked: Say("No.", "refusal") if int(asked.text) % 2 else "fine"
    requests = [request(endpoint(concurrency=2), str(n)) for n in range(200)]
    with pytest.raises(BenchloomError, match=r"(?s)failures.limit.*reply_refused.*'No.'"):
        ask(tmp_path, *requests, limit=0.1)
    assert len(server.asked) < 40
    assert len(ask(tmp_path, *requests, limit=0.5)) == len(server.asked) == 200


def test_an_outage_late_in_a_run_stops_it(server, tmp_path, monkeypatch):
    monkeypatch.setattr("benchloom.models.chat.client._OUTAGE", 20)
    server.script = lambda asked: Http(500) if int(asked.text) >= 100 else "fine"
    requests = [request(endpoint(concurrency=1), str(n)) for n in range(130)]
    with pytest.raises(BenchloomError, match="20 of 20 requests"):
        ask(tmp_path, *requests, limit=0.5)
