"""Faults that memory systems are known for, each as a small invented case."""

import itertools
import time

import pytest


def test_an_unrelated_fact_closes_nothing(chat):
    chat.story("Orla works at Fernwick. | Orla runs the Fernwick chess club.")
    facts = chat.facts()
    assert [(fact.subject, fact.status) for fact in facts] == [("Orla", "current")] * 2
    assert chat.ask("Where does Orla work?").values == ["Fernwick"]
    assert chat.ask("What does Orla run?").values == ["Fernwick chess club"]


def test_a_new_home_closes_the_old_one(chat_on_each_store):
    chat = chat_on_each_store
    chat.say("I live in Tarnby.", "2025-01-10")
    changes = chat.say("I live in Velmouth now.", "2025-06-10")
    assert [(fact.object, fact.valid_to.date().isoformat()) for fact in changes.closed] == [("Tarnby", "2025-06-10")]
    assert chat.lines(history=False) == ["lives_in Velmouth"]
    assert chat.ask("Where do I live?", as_of="2025-03").values == ["Tarnby"]


def test_an_ending_is_not_stored_as_a_fact(chat):
    chat.story("Bram plays the oboe. | Bram gave up the oboe. | Bram plays the cello.")
    assert chat.lines() == ["Bram hobby cello", "Bram hobby oboe (past)"]


def test_a_fact_is_dated_from_when_it_was_said(chat):
    chat.say("I bought a kayak yesterday", "2020-03-10")
    assert chat.fact("kayak").valid_from.date().isoformat() == "2020-03-09"


@pytest.mark.parametrize("order", list(itertools.permutations([("Tarnby", 2018), ("Oskel", 2021), ("Velmouth", 2024)])))
def test_a_backfill_gives_the_same_edges_in_any_order(chat, order):
    for town, year in order:
        chat.say(f"I live in {town}.", f"{year}-05-01")
    found = {fact.object: (fact.valid_from.year, fact.valid_to and fact.valid_to.year) for fact in chat.facts()}
    assert found == {"Tarnby": (2018, 2021), "Oskel": (2021, 2024), "Velmouth": (2024, None)}
    assert len(chat.facts()) == 3


@pytest.fixture(params=["UTC", "America/Los_Angeles", "Pacific/Kiritimati"])
def host_zone(request):
    if not hasattr(time, "tzset"):
        pytest.skip("This system cannot change a process's time zone.")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", request.param)
        time.tzset()
        yield
    time.tzset()


def test_yesterday_is_the_speakers_whatever_the_hosts_zone(host_zone, chat):
    chat.say("I sold my bike yesterday", "2025-05-02T00:30+10:00")
    assert chat.ask("When did I sell my bike?").values == ["2025-05-01"]


def test_names_that_differ_by_a_digit_are_two_entities(chat):
    chat.say("Locker 17 holds the ropes. Locker 18 holds the paint.")
    ropes, paint = chat.fact("ropes"), chat.fact("paint")
    assert (ropes.subject, paint.subject) == ("Locker 17", "Locker 18")
    assert ropes.subject_id != paint.subject_id


def test_a_name_that_looks_like_a_known_one_is_someone_new(chat):
    chat.story("I was born in Mali. | I grew up in Mali. | My brother lives in Mali. | Amalia is my tutor.")
    mali = {fact.object_id for fact in chat.facts() if fact.object == "Mali"}
    assert len(mali) == 1
    assert chat.fact("Amalia").object_id not in mali
    assert chat.ask("Who is my tutor?").values == ["Amalia"]


def test_merging_a_split_person_recomputes_their_timeline(chat_on_each_store):
    chat = chat_on_each_store
    chat.story("Dr. Wen Halloway lives in Tarnby. | W. Halloway lives in Oskel.")
    first, second = chat.fact("Tarnby"), chat.fact("Oskel")
    assert first.subject_id != second.subject_id
    chat.memory.merge_entities(first.subject_id, second.subject_id, chat.user)
    assert len({fact.subject_id for fact in chat.facts()}) == 1
    assert (chat.fact("Tarnby").status, chat.fact("Oskel").status) == ("past", "current")


def test_paraphrases_are_one_fact(chat_on_each_store):
    chat = chat_on_each_store
    chat.story("I work at Harbex. | Harbex employs me. | My employer is Harbex.")
    assert chat.lines() == ["works_at Harbex"]
    assert len(chat.fact("Harbex").sources) == 3
    rows = chat.memory.recall("Where do I work?", user_id=chat.user).rows
    assert sum(row.type == "fact" for row in rows) == 1


def test_the_assistants_words_are_not_the_users(chat):
    chat.say([{"role": "assistant", "content": "I love pottery. You could move to Oskel."}])
    assert chat.lines() == []
    assert "pottery" in chat.memory.search("pottery", user_id=chat.user)[0].text


def test_someone_elses_home_does_not_close_mine(chat):
    chat.story("I live in Tarnby. | My cousin Pell says he lives in Oskel.")
    assert chat.lines() == ["Pell lives_in Oskel", "has_relative Pell", "lives_in Tarnby"]
