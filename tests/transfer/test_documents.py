import json
from datetime import UTC, datetime

import pytest

from kg_ingest.readers import sources
from kg_ingest.readers.items import Message, Problem, Skip, Statement
from kg_ingest.readers.memories import first_person
from kg_memory import InvalidInputError

T0 = 1_700_000_000


def node(parent, role, *parts, at=None, kind="text", **more):
    content = {"content_type": kind, "parts": list(parts)}
    return {"parent": parent, "message": {"author": {"role": role}, "create_time": at, "content": content, **more}}


def chatgpt(**fields):
    voice = {"content_type": "audio_transcription", "text": "I play the oboe."}
    mapping = {
        "root": {"parent": None, "message": None},
        "context": node("root", "user", "I am a pirate.", kind="user_editable_context"),
        "hidden": node("context", "user", "Hidden.", metadata={"is_visually_hidden_from_conversation": True}),
        "old": node("hidden", "user", "I live in Tarnby.", at=T0 + 1),
        "new": node("hidden", "user", "I live in Oslo.", at=T0 + 2),
        "thought": node("new", "assistant", "Hmm.", kind="thoughts"),
        "call": node("thought", "assistant", "User lives in Oslo.", recipient="bio"),
        "tool": node("call", "tool", "Saved."),
        "reply": node(
            "tool", "assistant", 'Enjoy \ue200entity\ue202["city","Oslo",0]\ue201!\ue200cite\ue202turn0\ue201'
        ),
        "voice": node(
            "reply", "user", {"content_type": "image_asset_pointer"}, voice, at=T0 + 9, kind="multimodal_text"
        ),
    }
    return {"id": "c1", "title": "Home", "create_time": T0, "mapping": mapping, "current_node": "voice", **fields}


LIVE = [("user", "I live in Oslo.", 2), ("assistant", "Enjoy Oslo!", 2), ("user", "I play the oboe.", 9)]


@pytest.mark.parametrize(
    "content",
    [
        [chatgpt()],
        chatgpt(),
        {"conversations": [chatgpt()], "version": 2},
        [chatgpt(current_node=None)],
        [chatgpt(current_node="gone")],
        [{"title": "Empty", "create_time": T0}, chatgpt(mapping=None), chatgpt(is_do_not_remember=True), chatgpt()],
        json.dumps([chatgpt()], indent=2).encode("utf-16"),
        json.dumps(chatgpt(mapping={})) + "\n" + json.dumps(chatgpt()),
    ],
)
def test_chatgpt_gives_the_speech_on_its_live_branch(read, content):
    found = read("anything.dat", content, Message | Problem)
    assert [(m.role, m.text, m.at.timestamp() - T0) for m in found] == LIVE


def test_the_current_node_wins_over_a_newer_branch_and_a_loop_ends(read):
    conversation = chatgpt(current_node="old")
    conversation["mapping"]["root"]["parent"] = "old"
    assert [m.text for m in read("c.json", [conversation], Message)] == ["I live in Tarnby."]
    assert len(read("c.json", [conversation], Skip)) == 8


def said(id_, parent, sender, second, text, *blocks):
    time = f"2025-01-01T00:00:0{second}Z"
    return {
        "uuid": id_,
        "parent_message_uuid": parent,
        "sender": sender,
        "created_at": time,
        "text": text,
        "content": list(blocks),
    }


def test_claude_gives_the_text_blocks_of_its_newest_branch(read):
    root, injected = "00000000-0000-4000-8000-000000000000", {"type": "injected_prompt_block", "text": "I am a pirate."}
    messages = [
        said("a", root, "human", 1, "I live in Tarnby."),
        said("b", "a", "assistant", 2, "Tarnby!"),
        said(
            "c",
            root,
            "human",
            3,
            "I am a pirate. I live in Oslo.",
            injected,
            {"type": "text", "text": "I live in Oslo."},
        ),
        said("d", "c", "assistant", 4, "", {"type": "thinking", "thinking": "Hmm"}, {"type": "text", "text": "Oslo!"}),
        said("e", "lost", " Human", 5, "Thanks."),
    ]
    found = read("c.json", [{"uuid": "c1", "chat_messages": messages}], Message)
    assert [(m.role, m.text, m.at.second) for m in found] == [
        ("user", "I live in Oslo.", 3),
        ("assistant", "Oslo!", 4),
        ("user", "Thanks.", 5),
    ]
    older = [said(id_, None, "human", 1, id_) for id_ in "xyz"] + [said("w", None, "parrot", 1, "Hi")]
    assert [m.text for m in read("c.json", [{"uuid": "c1", "chat_messages": older}], Message)] == ["x", "y", "z"]
    assert "'parrot'" in read("c.json", [{"uuid": "c1", "chat_messages": older}], Problem)[0].fault


HI = {"role": "user", "content": "Hi", "observed_at": "2024-03-25T21:05:00Z"}


@pytest.mark.parametrize(
    "content",
    [
        [HI],
        HI,
        [[HI]],
        {"messages": [{"role": "system", "content": "Be brief."}, HI]},
        {"messages": [{"role": "user", "content": "Hi"}], "created_at": 1711400700},
        [{"id": 1, "date": "2024-03-25 21:05 UTC", "messages": [{"from": "human", "value": "Hi"}]}],
        [{"Role": "User", "Text": "Hi", "Time Stamp": "Mon, 25 Mar 2024 21:05:00 GMT"}],
        [{**HI, "content": [{"type": "text", "text": "Hi"}, {"type": "image_url"}]}],
        [{"type": "human", "data": {"content": "Hi", "timestamp": 1711400700000}}],
        f"\ufeff\r\n{json.dumps(HI)}\r\n\r\n",
        f'{{"role": "tool", "content": "x"}}\n{json.dumps(HI)}',
        f'{{\n "role": "tool", "content": "x"}}\n{json.dumps(HI, indent=1)}',
    ],
)
def test_messages_in_the_usual_shapes(read, content):
    [message] = read("m.json", content, Message | Problem)
    assert (message.role, message.text, message.at) == ("user", "Hi", datetime(2024, 3, 25, 21, 5, tzinfo=UTC))


def test_a_bad_record_is_reported_with_its_line(read):
    lines = [
        '{"role": "user", "cont',
        json.dumps(HI),
        "",
        "7",
        '{"content": "a", "role": "pilot"}',
        '{"content": "a", "date": "soon"}',
    ]
    assert [p.where for p in read("m.jsonl", "\n".join(lines), Problem)] == [f"m.jsonl, line {n}" for n in (1, 4, 5, 6)]
    assert [p.where for p in read("m.json", json.dumps([HI, {"colour": 1}], indent=1), Problem)] == ["m.json, line 7"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (json.dumps([HI, HI], indent=1)[:-20], "line 10: not valid JSON: the file ends too soon"),
        ('[\n{"content": "a"},\n]', "line 3: not valid JSON"),
        ("[" * 100_000, "nested"),
        ([{"colour": "red"}], "its fields are 'colour'"),
    ],
    ids=["cut", "comma", "deep", "unknown"],
)
def test_a_broken_file_says_where(read, content, cause):
    with pytest.raises(InvalidInputError, match=cause):
        read("m.json", content, Message)


def test_half_an_emoji_costs_nothing_else(read):
    text = r'[{"content": "a\ud83dA \udc3d \ud83d\ude00 \\ud83d"}]'
    assert read("m.json", text, Message)[0].text == "a\ufffdA \ufffd 😀 \\ud83d"
    assert read("m.json", ["😀" * 30_000], Message)[0].text == "😀" * 30_000


def test_one_record_may_not_be_larger_than_the_limit_but_many_may(read, monkeypatch):
    monkeypatch.setattr(sources, "MAX_RECORD_CHARS", 200_000)
    assert len(read("m.json", ["a" * 1000] * 1000, Message)) == 1000
    with pytest.raises(InvalidInputError, match="longer than the limit"):
        read("m.json", ["a" * 300_000], Message)


def test_the_mcp_servers_graph(read):
    records = [
        {"type": "entity", "name": "Orla_Byrne", "entityType": "person", "observations": ["Plays the oboe", "Tall"]},
        {"type": "entity", "name": "default_user", "entityType": "person", "observations": ["Lives in Oslo"]},
        {"type": "relation", "from": "default_user", "to": "Fernwick", "relationType": "works_at"},
    ]
    for content in ("\n".join(map(json.dumps, records)), {"entities": records[:2], "relations": records[2:]}):
        assert [m.text for m in read("memory.json", content, Message)] == [
            "Orla Byrne plays the oboe",
            "Orla Byrne: Tall",
            "I live in Oslo",
        ]
        assert [(s.subject, s.relation, s.object) for s in read("memory.json", content, Statement)] == [
            ("Orla Byrne", "is a", "person"),
            ("me", "works_at", "Fernwick"),
        ]


@pytest.mark.parametrize(
    ("note", "said"),
    [
        ("Lives in Oslo", "I live in Oslo"),
        ("The user is vegetarian.", "I am vegetarian."),
        ("User's sister is Ana", "My sister is Ana"),
        ("Name is Orla", "My name is Orla"),
        ("Doesn't eat fish", "I don't eat fish"),
        ("Isn't married", "I am not married"),
        ("Recently moved to Oslo", "I recently moved to Oslo"),
        ("User studies law", "I study law"),
        ("Miles is a friend", "Miles is a friend"),
        ("Ana lives in Oslo", "Ana lives in Oslo"),
    ],
)
def test_a_note_on_the_user_is_put_in_their_own_words(note, said):
    assert first_person(note) == said
