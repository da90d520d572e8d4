import json
import logging
import re
import socket
from urllib.parse import urlsplit

import pytest
from prometheus_client.parser import text_string_to_metric_families

from kg_memory import StoreError
from kg_memory.server.gate import MAX_BODY_BYTES

BODY = {"subject": "me", "relation": "has_pet", "object": "Zyxqua"}


def routes(service):
    """Every route of the OpenAPI document, so that a new one is tested unasked."""
    paths = service.client().get("/openapi.json").json()["paths"]
    found = [(method.upper(), re.sub(r"{\w+}", "x", path)) for path in paths for method in paths[path]]
    assert len(found) > 20
    return found


def code(response):
    assert set(response.json()["error"]) == {"code", "message"}
    return response.status_code, response.json()["error"]["code"]


@pytest.mark.parametrize("header", [None, "Bearer", "Bearer kgm_wrong", "Basic a2c6a2c=", "Bearer é".encode()])
def test_the_token_is_checked_before_the_route_and_the_body(shared, header):
    client, headers = shared.client(), {"authorization": header} if header else {}
    for method, path in [*routes(shared), ("POST", "/mcp"), ("GET", "/v1/nothing"), ("GET", "/browse/x")]:
        response = client.request(method, path, content=b"{not json", headers=headers)
        assert code(response) == (401, "unauthorized")
        assert response.headers["www-authenticate"] == "Bearer"


def test_no_route_takes_a_token_past_its_reach(shared):
    maya = shared.user("maya")
    application = shared.client(shared.tokens.create("application")[0])
    admin = shared.client(shared.tokens.create("admin", name="Ops")[0])
    for method, path in set(routes(shared)) - {("GET", "/v1/me")}:
        assert code(maya.request(method, path, params={"user_id": "Maya"})) == (403, "forbidden"), path
        assert "no user of its own" in application.request(method, path).text, path
        for reason in {}, {"reason": " "}:
            assert code(admin.request(method, path, params={"user_id": "maya", **reason})) == (403, "forbidden"), path


def test_another_users_ids_are_not_found(service):
    maya, orla = service.user("maya"), service.user("orla")
    told = maya.post("/v1/episodes", json={"messages": "I live in Tarnby."}).json()
    fact = f"/v1/facts/{told['added'][0]['id']}"
    tries = [
        orla.get(fact),
        orla.delete(fact),
        orla.delete(f"/v1/episodes/{told['episode_ids'][0]}"),
        orla.post(f"{fact}/update", json={"text": "I live in Oskel."}),
        *(orla.post(f"{fact}/{verb}") for verb in ("hide", "restore", "approve")),
    ]
    assert {code(response) for response in tries} == {(404, "not_found")}
    assert "Tarnby" not in orla.post("/v1/recall", json={"query": "Where do I live?"}).text
    assert maya.get(fact).json() == told["added"][0]


@pytest.mark.parametrize("user", ["team/7", "ü ?&#%2F", "..", "me"])
def test_an_application_names_any_user(shared, user):
    application = shared.client(shared.tokens.create("application")[0])
    assert application.post("/v1/facts", json=BODY, params={"user_id": user}).status_code == 200
    assert [fact.object for fact in shared.memory.get_all(user)] == ["Zyxqua"]
    assert shared.tokens.audit_trail(user) == []


def test_an_administrators_read_is_recorded_without_its_content(service, monkeypatch):
    service.memory.add_fact(**BODY, user_id="maya")
    secret, token = service.tokens.create("admin", name="Ops")
    admin, params = service.client(secret), {"user_id": "maya", "reason": "Ticket 41"}
    assert admin.get("/v1/graph", params={**params, "around": "Zyxqua"}).json()["items"][0]["object"] == "Zyxqua"
    assert admin.get("/v1/facts/Zyxqua", params=params).status_code == 404
    trail = service.tokens.audit_trail()
    assert [(r.token_id, r.token_name, r.user_id, r.action, r.reason) for r in trail] == [
        (token.id, "Ops", "maya", action, "Ticket 41") for action in ("GET /v1/graph", "GET /v1/facts/{fact_id}")
    ]
    assert "Zyxqua" not in repr(trail)

    def fail(*_):
        raise StoreError("The disk is full.")

    monkeypatch.setattr(service.memory._engine.store, "set_setting", fail)
    assert code(admin.get("/v1/facts", params=params)) == (503, "store_unavailable")


def test_a_token_is_stored_hashed_and_ends_when_revoked(service):
    secret, token = service.tokens.create("user", "maya")
    stored = service.memory._engine.store.settings("tokens")
    assert len(stored) == 1
    assert secret[4:] not in json.dumps(stored)
    assert service.client(next(iter(stored))).get("/v1/status").status_code == 401
    client = service.client(secret)
    assert client.get("/v1/status").status_code == 200
    service.tokens.revoke(token.id)
    assert client.get("/v1/status").status_code == 401


@pytest.mark.parametrize(
    ("host", "status"),
    [
        *[(host, 200) for host in ("localhost:1", "127.0.0.1", "[::1]:80", "memory.EXAMPLE.com:443")],
        *[
            (host, 400)
            for host in ("example.com", "localhost.example.com", "example.com@localhost", "localhost/x", "[")
        ],
    ],
)
def test_the_host_header_is_checked(shared, host, status):
    assert shared.client().get("/healthz", headers={"host": host}).status_code == status


def test_a_page_of_another_site_is_refused(shared):
    client = shared.user("origin")
    origins = {shared.url: 200, "https://memory.example.com": 200, "https://example.com": 403, "null": 403}
    assert {origin: client.get("/v1/status", headers={"origin": origin}).status_code for origin in origins} == origins


@pytest.mark.parametrize("path", ["/v1/episodes", "/mcp"])
@pytest.mark.parametrize("chunked", [False, True])
def test_an_oversized_body_is_refused_before_it_has_all_been_sent(shared, path, chunked):
    size, address = MAX_BODY_BYTES + 1, urlsplit(shared.url)
    head = (
        f"POST {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {shared.tokens.create('user', 'big')[0]}\r\n"
        "Content-Type: application/json\r\nAccept: application/json, text/event-stream\r\nConnection: close\r\n"
    )
    rest = (
        f"Transfer-Encoding: chunked\r\n\r\n{size:x}\r\n{' ' * size}" if chunked else f"Content-Length: {size}\r\n\r\n"
    )
    with socket.create_connection((address.hostname, address.port), timeout=30) as connection:
        connection.sendall((head + rest).encode())
        with connection.makefile("rb") as stream:
            reply = stream.read()
    assert reply.startswith(b"HTTP/1.1 413")
    assert b'"code":"too_large"' in reply


def test_every_reply_has_the_safety_headers_and_errors_one_shape(shared):
    client = shared.user("headers")
    missing, wrong = client.get("/v1/nothing"), client.put("/v1/facts")
    assert code(missing) == (404, "not_found")
    assert code(wrong) == (405, "method_not_allowed")
    assert wrong.headers["allow"] == "GET, POST"
    assert code(shared.client().get("/static/%2e%2e/tokens.py")) == (404, "not_found")
    for response in missing, wrong, client.get("/v1/me"), shared.client().get("/v1/me"), shared.client().get("/"):
        assert "default-src 'none'" in response.headers["content-security-policy"]
        assert "unsafe" not in response.headers["content-security-policy"]
        assert response.headers["cache-control"] == "no-store"


def test_logs_and_metrics_hold_nothing_that_was_sent(shared, caplog, monkeypatch):
    caplog.set_level(logging.INFO, "kg_memory.server")
    secret, token = shared.tokens.create("user", "zyxqua")
    client = shared.client(secret)

    def crash(question, **_):
        raise ValueError(question)

    monkeypatch.setattr(shared.memory, "ask", crash)
    client.post("/v1/facts", json=BODY, params={"user_id": "zyxqua"})
    client.get("/v1/facts/zyxqua")
    client.get("/zyxqua")
    client.request("ZYXQUA", "/v1/facts")
    failed = client.post("/v1/ask", json={"question": BODY["object"]})
    assert code(failed) == (500, "internal_error")
    metrics = shared.client().get("/metrics").text
    assert "zyxqua" not in (caplog.text + metrics + failed.text).lower()
    assert secret not in caplog.text
    assert re.search(rf"GET /v1/facts/{{fact_id}} 404 [\d.]+ms token={token.id}", caplog.text)
    assert "ValueError" in caplog.text
    samples = [sample for family in text_string_to_metric_families(metrics) for sample in family.samples]
    counts = {tuple(s.labels.values()): s.value for s in samples if s.name == "kg_memory_requests_total"}
    assert counts["POST", "/v1/ask", "500"] == 1


def test_health_follows_the_store(service):
    anyone, maya = service.client(), service.user("maya")
    assert anyone.get("/healthz").json() == {"status": "ok"}
    service.memory.close()
    for response in anyone.get("/healthz"), maya.get("/v1/status"):
        assert code(response) == (503, "store_unavailable")
        assert service.memory._engine.store.location not in response.text
