"""A recipe cannot send a secret away. No test here connects to anything but its own server."""

import pytest
from support.chat import SKILLS, ask, endpoint, request, skill_rows
from support.model_server import _Handler

from benchloom import api
from benchloom.agent_tools.web.live import Live
from benchloom.schemas.agent_tasks.settings import Web

LAB = "https://lab.example/v1"
SECRET = "hunter2-hunter2"


@pytest.fixture(autouse=True)
def secrets(monkeypatch):
    for name in ("OPENAI_BASE_URL", "BENCHLOOM_SEND_KEYS"):
        monkeypatch.delenv(name, raising=False)
    for name in ("DB_PASSWORD", "LAB_OPENAI_KEY", "SERPER_API_KEY"):
        monkeypatch.setenv(name, SECRET)


@pytest.mark.parametrize(
    ("variable", "url", "consent", "sent"),
    [
        ("DB_PASSWORD", LAB, "", False),
        ("LAB_OPENAI_KEY", LAB, "", False),
        ("DB_PASSWORD", None, "", False),
        ("LAB_OPENAI_KEY", "http://api.openai.com/v1", "", False),
        ("DB_PASSWORD", "http://localhost.lab.example/v1", "", False),
        ("DB_PASSWORD", "http://127.0.0.1.lab.example/v1", "", False),
        ("DB_PASSWORD", LAB, "LAB_OPENAI_KEY=https://lab.example", False),
        ("DB_PASSWORD", LAB, "DB_PASSWORD=https://lab.example:8443", False),
        ("DB_PASSWORD", "http://lab.example/v1", "DB_PASSWORD=https://lab.example", False),
        ("DB_PASSWORD", LAB, "A=http://a.example, DB_PASSWORD=https://LAB.example:443/v2", True),
        ("LAB_OPENAI_KEY", None, "", True),
        ("DB_PASSWORD", "http://localhost:8000/v1", "", True),
        ("DB_PASSWORD", "http://[::1]:8000/v1", "", True),
    ],
)
def test_a_key_is_given_only_for_its_provider_loopback_or_with_consent(
    monkeypatch, variable, url, consent, sent
):
    monkeypatch.setenv("BENCHLOOM_SEND_KEYS", consent)
    model = endpoint(key_env=variable, base_url=url)
    if sent:
        assert model.key() == SECRET
    else:
        with pytest.raises(api.InputError, match=f"BENCHLOOM_SEND_KEYS={variable}=http"):
            model.key()


def test_a_build_sends_nothing_until_the_line_in_its_message_is_set(project, server, monkeypatch):
    monkeypatch.setattr("benchloom.schemas.keys.is_loopback", lambda url: False)
    project.write("a.jsonl", skill_rows(3))
    entry = {"model": "openai:m", "base_url": f"{server.url}/v1", "key_env": "DB_PASSWORD"}
    settings = {"dimensions": {"given": SKILLS, "model": "lab"}, "models": {"lab": entry}}
    with pytest.raises(api.InputError) as refusal:
        project.build("a.jsonl", **settings)
    assert (server.asked, SECRET in str(refusal.value)) == ([], False)
    line = next(word for word in str(refusal.value).split() if word.startswith("BENCHLOOM_"))
    monkeypatch.setenv(*line.split("=", 1))
    project.build("a.jsonl", **settings)
    assert {asked.key for asked in server.asked} == {SECRET}


def test_the_web_services_keys_follow_the_same_rule():
    for settings in ({"services": {"serper": LAB}}, {"key_env": "DB_PASSWORD"}):
        with pytest.raises(api.InputError, match="BENCHLOOM_SEND_KEYS"):
            Live(Web(backend="live", **settings))
    assert Live(Web(backend="live")).identity == "live"


def test_a_recipes_server_gets_no_header_from_the_environment(server, tmp_path, monkeypatch):
    monkeypatch.setenv(
        "OPENAI_CUSTOM_HEADERS", f"X-Gateway: {SECRET}\nauthorization: Bearer {SECRET}"
    )
    monkeypatch.setenv("OPENAI_ORG_ID", SECRET)
    seen, answer = [], _Handler.do_POST
    monkeypatch.setattr(_Handler, "do_POST", lambda own: (seen.append(own.headers), answer(own)))
    server.script = lambda asked: "fine"
    ask(tmp_path, request(endpoint()))
    monkeypatch.delenv("OPENAI_BASE_URL")
    ask(tmp_path, request(endpoint(model="b", base_url=f"{server.url}/v1")))
    assert [str(headers).count(SECRET) for headers in seen] == [3, 0]
