import logging

import pytest

from kg_memory import ExtractionError


class Recording:
    name = "recording"

    def __init__(self):
        self.seen = []

    def embed(self, texts):
        self.seen += texts
        return [[1.0, len(text)] for text in texts]


def test_a_secret_reaches_no_store_model_or_log(opened, person, extractor, stored, caplog):
    caplog.set_level(logging.DEBUG, "kg_memory")
    embedder = Recording()
    user = person(opened(embedder=embedder))
    memory, told = user.memory, "My wifi password is sunflower42. I live in Leeds."
    user.says(told, "> Got it: Sunflower42.", metadata={"title": "sunflower42 chat"})
    memory.add_async(told, user_id="u", metadata={"login": {"password": "sunflower42"}})
    memory.add_fact("me", "wifi_password", "sunflower42", user_id="u")
    memory.add_fact("my PIN", "is", "sunflower42", user_id="u")
    memory.add_fact("me", "note", "the password is sunflower42", user_id="u")
    memory.update(user.fact("Leeds").id, "my password is sunflower42", "u")
    memory.recall("my password is sunflower42, right?", user_id="u")
    memory.flush()

    def quoting(turns):
        raise ExtractionError("Refused, with password: sunflower42")

    extractor.before = quoting
    with pytest.raises(ExtractionError):
        user.says("Hello.")
    assert b"sunflower42" not in stored().lower() and b"Leeds" in stored()
    assert "sunflower42" not in repr([extractor.seen, embedder.seen, caplog.text]).lower()


def test_an_echo_is_masked_in_a_later_call_and_in_another_process(opened, person):
    one, other = person(opened()), person(opened())
    one.says("My password is sunflower", session_id="a")
    one.says("> I will remember sunflower.", session_id="a")
    one.says("My PIN is 4821, and room 1205 is mine.", session_id="b")
    other.says("> 4821 it is, for room 1205.", session_id="b")
    other.says("> What is the door code?", session_id="c")
    one.says("it's 7731", session_id="c")
    one.says("I planted a sunflower in 2021.", session_id="d")
    assert [episode.text for session in "abcd" for episode in one.memory.episodes("u", session_id=session)] == [
        *("My password is [secret]", "I will remember [secret]."),
        *("My PIN is [secret], and room 1205 is mine.", "[secret] it is, for room 1205."),
        *("What is the door code?", "it's [secret]", "I planted a sunflower in 2021."),
    ]


def test_a_key_from_a_tool_is_masked_where_the_assistant_repeats_it(local):
    local.says({"role": "tool", "content": "password=swordfish"}, "> You can log in with swordfish.")
    assert local.texts() == ["You can log in with [secret]."]


def test_a_session_with_a_secret_is_still_stored_once(opened, person):
    turns = ["Try hunter22.", "> Done. Is it a secret?", "Yes, my password is hunter22", "> Noted: hunter22."]
    for count in (2, 4, 4):
        person(opened()).says(*turns[:count], session_id="s", observed_at="2020")
    assert len(person(opened()).texts()) == 4


def test_redaction_can_be_turned_off(opened, person):
    user = person(opened(redact=False))
    user.says("My PIN is 4821.")
    assert user.texts() == ["My PIN is 4821."]


@pytest.mark.parametrize("call", ["add", "add_async"])
def test_without_episodes_no_raw_turn_is_left(opened, person, stored, call):
    user = person(opened(store_episodes=False))
    turns = ["I live in Leeds. Whatever, zyxqua!", {"role": "assistant", "content": "Quillon indeed."}]
    for _ in range(2):
        getattr(user.memory, call)(turns, user_id="u", session_id="s", metadata={"title": "zyxqua"})
        user.memory.flush()
    assert (user.now(), user.texts(), user.memory.stats("u").claims) == (["Leeds"], [], 1)
    assert b"zyxqua" not in stored().lower() and b"quillon" not in stored().lower()
    assert list(user.memory._engine.store.reader("u").vectors()) == [user.fact("Leeds").id]
    user.memory.rebuild(extract=True)
    assert user.now() == ["Leeds"]
    user.forgets("Leeds")
    assert b"leeds" not in stored().lower()
