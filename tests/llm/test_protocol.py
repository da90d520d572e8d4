import json
import time
from collections import Counter
from contextlib import closing

import pytest

from kg_ingest.extractor import FailedCallError
from kg_ingest.llm.client import Client, endpoint
from kg_ingest.llm.schema import Findings
from kg_memory import ExtractionError, InvalidInputError, Memory

TEXT = "I live in Tarnby."
GOOD = {"claims": [{"turn": 1, "quote": TEXT, "subject": "me", "relation": "lives_in", "object": "Tarnby"}]}
JSON = json.dumps(GOOD)


def homes(memory):
    return [fact.object for fact in memory.get_all("u", relation="lives_in")]


@pytest.fixture
def call(server):
    with closing(Client("scripted", server.url, "sk-named-key")) as client:
        yield lambda: client.structured("system", "user", Findings, Counter())


def test_a_request_is_deterministic_and_its_schema_is_strict(server, call):
    server.script(GOOD)
    call()
    (request,) = server.requests
    assert (request.path, request.body["model"], request.body["temperature"]) == ("/v1/chat/completions", "scripted", 0)
    assert request.headers["Authorization"] == "Bearer sk-named-key"
    wanted = request.body["response_format"]["json_schema"]
    assert wanted["strict"] and "default" not in json.dumps(wanted)
    for shape in (wanted["schema"], *wanted["schema"]["$defs"].values()):
        assert (shape["required"], shape["additionalProperties"]) == (list(shape["properties"]), False)


@pytest.mark.parametrize(
    "content",
    [
        f'<think>{{"a":1}}</think>\n```json\n{JSON}\n```',
        f'<think>```\n{{"claims": []}}\n```</think>{JSON}',
        f'Let me see: {{"claims": []}}?</think>\n{JSON}',
        f"Here you are: {JSON} Anything else?",
        f"The shape {{claims}} filled in:\r\n```JSON\r\n{JSON}\r\n```\r\nNo {{more}}.",
        json.dumps({**GOOD, "summary": "They asked what </think> and ```{}``` mean.", "forget": None}),
        [{"type": "thinking", "thinking": "{}"}, {"type": "text", "text": JSON}],
    ],
)
def test_the_object_is_found_among_reasoning_fences_and_chatter(server, call, content):
    server.script(server.completion(content))
    assert [said.object for said in call().claims] == ["Tarnby"]


BAD = {
    "the schema itself": (lambda s: Findings.model_json_schema(), "wrong shape"),
    "an empty object": (lambda s: "{}", "wrong shape"),
    "null claims": (lambda s: {"claims": None}, "wrong shape"),
    "claims that are text": (lambda s: {"claims": ["lives in Tarnby"]}, "wrong shape"),
    "a list": (lambda s: "[]", "not a JSON object"),
    "prose": (lambda s: "I found no facts.", "not a JSON object"),
    "half an object": (lambda s: JSON[:-3], "not a JSON object"),
    "a lone surrogate": (lambda s: '{"claims": [], "summary": "\\ud800"}', "not a JSON object"),
    "only reasoning": (lambda s: '<think>{"claims": []}', "empty"),
    "null content": (lambda s: s.completion(None), "empty"),
    "no choices": (lambda s: s.raw({"choices": []}), "empty"),
    "a refusal": (lambda s: s.completion(None, refusal="I cannot."), "refused"),
    "a filter": (lambda s: s.completion('{"claims": []}', "content_filter"), "refused"),
    "cut off": (lambda s: s.completion('{"claims": []}', "length"), "cut off"),
    "an error inside a 200": (lambda s: s.raw({"error": {"message": "Provider is down"}}), "Provider is down"),
    "a web page": (lambda s: s.raw(b"<html>Welcome</html>"), "not a chat completion"),
    "a wrong key": (lambda s: s.error(401, "Bad key"), "401.*llm_api_key"),
    "a wrong model": (lambda s: s.error(404, "No such model"), "No such model"),
    "a lasting 429": (lambda s: s.error(429, "Slow down"), "429"),
    "a lasting 503": (lambda s: s.error(503, "Loading"), "503"),
}


@pytest.mark.parametrize("name", BAD)
def test_a_bad_reply_is_a_failure_that_keeps_the_message_and_can_be_retried(server, modelled, name):
    reply, reason = BAD[name]
    server.always = reply(server)
    with pytest.raises(ExtractionError, match=reason):
        modelled.add(TEXT, user_id="u")
    (job,) = modelled.jobs("u")
    assert (job.state, homes(modelled), [e.text for e in modelled.episodes("u")]) == ("failed", [], [TEXT])
    assert modelled.stats("u").usage["calls"] >= 1
    server.script(GOOD)
    assert [fact.object for fact in modelled.retry(job.id, "u").added] == ["Tarnby"]
    assert modelled.jobs("u") == []


def test_a_queued_job_whose_reply_is_cut_off_outlives_its_process(server, settings):
    server.script(server.completion(JSON[:40], "length"))
    with Memory(**settings) as memory:
        job = memory.add_async(TEXT, user_id="u")
        with pytest.raises(ExtractionError, match="cut off"):
            memory.flush()
    server.script(GOOD)
    with Memory(**settings) as memory:
        assert memory.stats("u").failed == 1
        memory.retry(job.id, "u")
        assert homes(memory) == ["Tarnby"]
        assert memory.stats("u").usage == {"calls": 2, "input_tokens": 200, "output_tokens": 20}


def test_a_wrong_shape_gets_one_chance_to_be_mended(server, modelled):
    server.script({"facts": []}, GOOD)
    assert modelled.add(TEXT, user_id="u").usage == {"calls": 2, "input_tokens": 200, "output_tokens": 20}
    assert "claims: Field required" in server.requests[1].body["messages"][-1]["content"]
    assert homes(modelled) == ["Tarnby"]


def test_a_429_is_tried_again_no_sooner_than_it_asks_and_so_is_a_5xx(server, call):
    times = []
    limited = server.raw({"error": {"message": "Slow down"}}, 429, {"Retry-After": "1"})
    for step in (limited, server.error(502, "Bad gateway"), GOOD):
        server.script(lambda _, step=step: times.append(time.monotonic()) or step)
    assert call().claims
    assert times[1] - times[0] >= 0.99


def test_a_silent_server_times_out(server, settings):
    server.always = lambda _: server.stopping.wait() and GOOD
    with Memory(**settings, llm_timeout=0.05) as memory:
        with pytest.raises(ExtractionError, match="llm_timeout"):
            memory.add(TEXT, user_id="u")
        assert memory.stats("u").failed == 1


def test_a_server_that_hangs_up_is_a_failure(server, call):
    def hang_up(_):
        raise ConnectionAbortedError

    server.always = hang_up
    with pytest.raises(FailedCallError, match=r"127\.0\.0\.1.*cannot reach it"):
        call()


@pytest.mark.parametrize(
    ("refuses", "left"),
    [
        ({"temperature", "max_tokens"}, {"max_completion_tokens", "json_schema"}),
        ({"json_schema"}, {"temperature", "max_tokens", "json_object"}),
        ({"json_schema", "json_object", "max_tokens", "max_completion_tokens"}, {"temperature"}),
    ],
)
def test_what_a_server_refuses_is_given_up_once_and_for_all(server, call, refuses, left):
    def options(body):
        return {*body, body.get("response_format", {}).get("type")} - {"model", "messages", "response_format", None}

    def picky(body):
        for name in sorted(options(body) & refuses):
            param = "response_format" if name.startswith("json") else name
            hint = " Use 'max_completion_tokens' instead." * (name == "max_tokens")
            return server.error(400, f"Unsupported parameter: '{param}'.{hint}", param=param)
        return GOOD

    server.always = picky
    assert call().claims and call().claims
    assert len(server.requests) == len(refuses) + 2
    assert options(server.requests[-1].body) == left


def test_nothing_is_given_up_when_that_did_not_help(server, call):
    server.script(server.error(400, "Bad temperature or prompt"), server.error(400, "Bad temperature or prompt"), GOOD)
    with pytest.raises(FailedCallError):
        call()
    call()
    assert server.requests[-1].body["temperature"] == 0


def test_an_error_never_repeats_the_key(server, call):
    server.script(server.error(401, "Incorrect API key provided: sk-named-key"))
    with pytest.raises(FailedCallError) as failed:
        call()
    assert "sk-named-key" not in str(failed.value)
    assert failed.value.__suppress_context__


def test_a_key_in_the_environment_calls_nothing(server, monkeypatch, tmp_path):
    for name, value in {"OPENAI_API_KEY": "sk-ambient", "KG_MEMORY_LLM_API_KEY": "sk-ambient"}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    with Memory(db_path=tmp_path / "memory.db", llm_base_url=server.url) as memory:
        assert memory.add(TEXT, user_id="u").usage == {}
        assert memory.ask("Why do I live there?", user_id="u").source == "graph"
        assert homes(memory) == ["Tarnby"]
    assert server.requests == []


def test_nothing_of_an_openai_account_reaches_another_provider(server, settings, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "ambient")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "authorization: Bearer ambient\nX-Api-Key: ambient")
    server.script(GOOD)
    with Memory(**settings) as memory:
        memory.add(TEXT, user_id="u")
    assert "ambient" not in str(server.requests[0].headers)


@pytest.mark.parametrize(
    ("url", "key"),
    [
        (None, "sk-ambient"),
        ("https://eu.api.openai.com/v1", "sk-ambient"),
        ("http://api.openai.com/v1", None),
        ("https://api.openai.com.example.test/v1", None),
        ("https://api.openai.com@example.test/v1", None),
    ],
)
def test_whose_url_the_ambient_key_belongs_to(monkeypatch, url, key):
    """This only reads the URL: no client is made."""
    monkeypatch.setenv("OPENAI_API_KEY", "sk-ambient")
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    assert endpoint(url, None)[1] == key
    monkeypatch.setenv("OPENAI_BASE_URL", "https://example.test/v1")
    assert endpoint(None, None)[:2] == ("https://example.test/v1", None)


@pytest.mark.parametrize("url", ["localhost:11434/v1", "ftp://example.test", "http://", "http://example.test:port"])
def test_half_a_url_is_refused(url):
    with pytest.raises(InvalidInputError, match="llm_base_url"):
        endpoint(url, None)
