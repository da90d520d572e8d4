import html
import json

import pytest

from kg_memory import Memory
from kg_memory.server.paging import page


def ok(response):
    assert response.is_success, response.text
    return response.json() if response.content else None


def objects(client, **params):
    return [fact["object"] for fact in ok(client.get("/v1/facts", params=params))["items"]]


def state(client, relation, value, **dates):
    return ok(client.post("/v1/facts", json={"subject": "me", "relation": relation, "object": value, **dates}))


def test_a_life_through_the_api(service):
    maya = service.user("maya")
    ok(maya.post("/v1/episodes", json={"messages": "I live in London.", "observed_at": "2024-01-14"}))
    chat = [
        {"role": "system", "content": "Be kind."},
        {"role": "user", "content": [{"type": "text", "text": "I moved to Paris yesterday."}]},
        {"role": "assistant", "content": None, "tool_calls": []},
    ]
    moved = ok(maya.post("/v1/episodes", json={"messages": chat, "observed_at": "2024-03-03", "session_id": "s"}))
    [london], [paris] = moved["closed"], moved["added"]
    assert (london["object"], london["valid_to"], paris["valid_to"]) == ("London", "2024-03-02T00:00:00Z", None)
    assert ok(maya.get(f"/v1/facts/{paris['id']}")) == paris

    assert objects(maya) == ["Paris"]
    assert objects(maya, history=True) == ["London", "Paris"]
    assert objects(maya, as_of="2024-02") == objects(maya, known_at="2024-03-02") == ["London"]
    assert ok(maya.post("/v1/ask", json={"question": "Where did I live before Paris?"}))["values"] == ["London"]
    assert ok(maya.post("/v1/ask", json={"question": "Where do I live?", "as_of": "2024-02"}))["values"] == ["London"]
    recalled = ok(maya.post("/v1/recall", json={"query": "Where do I live?", "budget_tokens": 120}))
    assert recalled["block"] == service.memory.recall("Where do I live?", user_id="maya", budget_tokens=120).block
    assert "Paris" in recalled["block"]
    found = ok(maya.post("/v1/search", json={"query": "Paris"}))["items"]
    assert {paris["id"], *moved["episode_ids"]} <= {row["id"] for row in found}
    graph = ok(maya.get("/v1/graph", params={"around": "Paris", "hops": 1}))
    assert graph["items"] == [paris]
    assert {entity["id"] for entity in graph["entities"]} == {paris["subject_id"], paris["object_id"]}
    me = ok(maya.get("/v1/me"))
    assert (me["token"]["user_id"], me["stats"]["facts"], "Paris" in me["profile"]) == ("maya", 2, True)
    assert ok(maya.get("/v1/status")) == me["stats"]

    fixed = ok(maya.post(f"/v1/facts/{paris['id']}/update", json={"text": "I live in Lyon.", "correction": True}))
    assert [fact["object"] for fact in fixed["retracted"] + fixed["added"]] == ["Paris", "Lyon"]
    lyon = fixed["added"][0]["id"]
    ok(maya.post(f"/v1/facts/{lyon}/hide"))
    assert (objects(maya), objects(maya, hidden=True)) == ([], ["Lyon"])
    ok(maya.post(f"/v1/facts/{lyon}/restore"))
    assert objects(maya) == ["Lyon"]

    assert "London" in maya.get("/v1/export").text
    ok(maya.delete(f"/v1/facts/{london['id']}"))
    assert "London" not in maya.get("/v1/export").text
    ok(maya.delete(f"/v1/episodes/{moved['episode_ids'][0]}"))
    assert ok(maya.get("/v1/episodes", params={"session_id": "s"}))["items"] == []

    state(service.user("other"), "likes", "tea")
    ok(maya.delete("/v1/user"))
    assert (objects(maya, history=True), service.memory.stats().users) == ([], 1)


def test_a_job_is_accepted_and_then_extracted(shared):
    client = shared.user("queued")
    accepted = client.post("/v1/jobs", json={"messages": "I live in Oslo."})
    assert (accepted.status_code, len(accepted.json()["episode_ids"])) == (202, 1)
    shared.memory.flush()
    assert (objects(client), ok(client.get("/v1/jobs"))["items"]) == (["Oslo"], [])


def test_a_proposal_counts_once_approved(serve):
    client = serve(require_approval=True).user("maya")
    ok(client.post("/v1/episodes", json={"messages": "I live in Oslo."}))
    [proposed] = ok(client.get("/v1/proposals"))["items"]
    assert objects(client) == []
    ok(client.post(f"/v1/facts/{proposed['id']}/approve"))
    assert objects(client) == ["Oslo"]


def test_a_merge_can_be_undone(shared):
    client = shared.user("merging")
    state(client, "likes", "Rooibos")
    state(client, "drinks", "Red bush")
    merged = ok(client.post("/v1/merge", json={"keep": "Rooibos", "other": "Red bush"}))
    assert set(objects(client)) == {"Rooibos"}
    ok(client.post("/v1/undo", json={"undo_id": merged["undo_id"]}))
    assert set(objects(client)) == {"Rooibos", "Red bush"}
    assert ok(client.post("/v1/reflect", json={"dry_run": True})) == shared.memory.reflect(
        "merging", dry_run=True
    ).model_dump(mode="json")


def test_a_route_erases_only_the_kind_that_it_names(shared):
    client = shared.user("kinds")
    told = ok(client.post("/v1/episodes", json={"messages": "I live in Oslo."}))
    assert client.delete(f"/v1/facts/{told['episode_ids'][0]}").status_code == 404
    assert client.delete(f"/v1/episodes/{told['added'][0]['id']}").status_code == 404
    assert objects(client) == ["Oslo"]


@pytest.mark.parametrize("path", ["/v1/facts", "/v1/episodes", "/v1/graph", "/v1/search"])
def test_pages_add_up_to_the_whole_list(shared, path):
    client = shared.user("paged")
    for n in range(7):
        state(client, "owns", f"Kayak {n}", valid_from="2020")
        ok(client.post("/v1/episodes", json={"messages": [{"id": n, "content": f"Kayak {n}?"}]}))

    def get(**paging):
        if path == "/v1/search":
            return ok(client.post(path, json={"query": "kayak", **paging}))
        return ok(client.get(path, params=paging))

    pages = [get(limit=3)]
    while cursor := pages[-1]["next_cursor"]:
        pages.append(get(limit=3, cursor=cursor))
    whole = [item["id"] for item in get(limit=100)["items"]]
    assert len(whole) >= 7
    assert [item["id"] for each in pages for item in each["items"]] == whole
    assert {len(each["items"]) for each in pages[:-1]} == {3}


def test_the_pages_of_a_search_come_from_one_ranking(shared):
    names = [a + b + c for a in ("Bo", "Ka", "Mi", "Tu") for b in ("la", "ne", "ri", "so") for c in "dkmn"]
    shared.memory.add([f"My friend {name} loves sailing." for name in names], user_id="searcher")
    client, found, cursor = shared.user("searcher"), [], None
    for _ in range(10):
        reply = ok(client.post("/v1/search", json={"query": "sailing friend", "cursor": cursor}))
        found, cursor = found + reply["items"], reply["next_cursor"]
    best = shared.memory.search("sailing friend", user_id="searcher", limit=100)
    assert ([row["id"] for row in found], cursor) == ([row.id for row in best], None)


def test_a_cursor_keeps_its_place_while_the_list_changes():
    def items(ids):
        return [type("Item", (), {"id": id_}) for id_ in ids]

    _, cursor = page(items("abcdef"), 2, None)
    for now, expected in {"cdef": "cd", "xyabcdef": "cd", "abdef": "de"}.items():
        assert "".join(item.id for item in page(items(now), 2, cursor)[0]) == expected


@pytest.mark.parametrize(
    ("path", "body", "says"),
    [
        ("/v1/ask", '{"question": "Where?", "asof": "2019"}', "asof"),
        ("/v1/ask", '{"question": "Where?", "as_of": "2019-13"}', "as_of"),
        ("/v1/ask", '{"question": "Where?", "as_of": "March"}', "as_of: Give a time in ISO form"),
        ("/v1/ask", '{"question": " "}', "question: Give text that is not blank"),
        ("/v1/ask", '{"question": ', "not JSON"),
        ("/v1/ask", '{"question": "Where?", "user_id": "maya"}', "user_id"),
        ("/v1/ask", '{"question": "Where?", "\\ud800": 1}', "body"),
        ("/v1/ask?as_of=2019", '{"question": "Where?"}', "as_of"),
        ("/v1/search", '{"query": "x", "cursor": "x"}', "cursor"),
        ("/v1/episodes", '{"messages": [{"role": "robot", "content": "x"}]}', "role"),
        ("/v1/episodes", '{"messages": [{"text": "I live in Oslo."}]}', "content"),
        ("/v1/episodes", '{"messages": "x", "metadata": {"a": NaN}}', "metadata"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(shared, path, body, says):
    response = shared.user("careless").post(path, content=body, headers={"content-type": "application/json"})
    assert (response.status_code, response.json()["error"]["code"]) == (422, "invalid_input")
    assert says in response.json()["error"]["message"]
    assert shared.memory.stats("careless").episodes == 0


def test_a_misspelt_parameter_is_refused(shared):
    """Ignored, it would erase the token's own user in place of the one that was meant."""
    client = shared.user("spelling")
    state(client, "likes", "tea")
    assert client.delete("/v1/user", params={"user": "someone"}).status_code == 422
    assert client.get("/v1/facts", params={"asof": "2019"}).status_code == 422
    assert client.delete("/v1/user?user_id=someone&user_id=spelling").status_code == 422
    assert objects(client) == ["tea"]


def test_a_body_sent_as_a_form_is_told_what_to_change(shared):
    response = shared.user("curl").post(
        "/v1/ask", content='{"question": "x"}', headers={"content-type": "application/x-www-form-urlencoded"}
    )
    assert "Content-Type: application/json" in response.json()["error"]["message"]


def test_an_export_is_a_download_that_restores(shared, tmp_path):
    name = 'a/b "ü"\n'
    client = shared.user(name)
    assert client.get("/v1/export").status_code == 404
    state(client, "lives_in", "Zürich", valid_from="2019")
    response = client.get("/v1/export")
    assert response.headers["content-disposition"] == 'attachment; filename="memory.jsonl"'
    assert all(json.loads(line) for line in response.text.splitlines())
    (tmp_path / "backup.jsonl").write_bytes(response.content)
    with Memory(db_path=tmp_path / "copy.db") as copy:
        copy.import_file(tmp_path / "backup.jsonl", user_id=name)
        assert copy.get_all(name) == shared.memory.get_all(name)
    for format in ("graphml", "csv", "markdown"):
        assert "Zürich" in html.unescape(client.get("/v1/export", params={"format": format}).text)
