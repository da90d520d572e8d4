"""Who a fact is about: other people, named speakers, the owner, and what the assistant said."""

import pytest


def user(text, name=None):
    return {"role": "user", "content": text} | ({"name": name} if name else {})


def assistant(text):
    return {"role": "assistant", "content": text}


@pytest.mark.parametrize(
    ("story", "question", "values"),
    [
        ("My sister Ana lives in Porto.", "Where does my sister live?", ["Porto"]),
        ("My sister Ana lives in Porto.", "Where do I live?", []),
        ("My sister is Ana. She works at Harbex.", "Where does Ana work?", ["Harbex"]),
        ("Ana is my sister. | Ana lives in Porto. | My sister moved to Faro.", "Where does Ana live?", ["Faro"]),
        ("I have a sister, Ana, and a brother, Rui. He lives in Faro.", "Where does Rui live?", ["Faro"]),
        ("I have a sister, Ana, and a brother, Rui. She lives in Faro.", "Where does Rui live?", []),
        ("My sister's husband is Tom. | Tom works at Harbex.", "Where does my sister's husband work?", ["Harbex"]),
        ("My son is allergic to eggs.", "What am I allergic to?", []),
        ("My wife and I live in Leeds.", "Where does my wife live?", ["Leeds"]),
        ("My parents live in Cork.", "Where do my parents live?", ["Cork"]),
        ("Priya Nair joined Harbex in 2021.", "When did Priya join Harbex?", ["2021"]),
        ("Jon lives in Leeds. | John lives in Turin.", "Where does Jon live?", ["Leeds"]),
    ],
)
def test_a_fact_belongs_to_the_person_it_is_about(chat, story, question, values):
    chat.story(story)
    assert chat.ask(question).values == values


def test_two_people_with_one_name_stay_two(chat):
    chat.story("My brother Daniel lives in Leeds. | My colleague Daniel lives in Turin.")
    assert chat.ask("Where does my brother live?").values == ["Leeds"]
    assert chat.ask("Where does my colleague Daniel live?").values == ["Turin"]
    assert chat.ask("Where does Daniel live?").status == "ambiguous"


def test_a_pet_and_a_city_with_one_name_stay_two(chat):
    chat.story("My dog is called Paris. | I live in Paris.")
    assert chat.lines() == ["has_pet Paris", "lives_in Paris"]
    assert len({fact.object_id for fact in chat.facts()}) == 2


def test_in_a_group_i_is_whoever_speaks(chat_on_each_store):
    chat = chat_on_each_store
    chat.say([user("I live in Leeds.", "Ana"), user("I live in Turin.", "Ben")], "2025-01-01")
    chat.say([user("I moved to Oslo.", "Ben")], "2025-02-01")
    assert chat.lines() == ["Ana lives_in Leeds", "Ben lives_in Oslo", "Ben lives_in Turin (past)"]
    assert chat.ask("Where do I live?", speaker="Ana").values == ["Leeds"]


def test_what_is_said_of_a_speaker_joins_what_they_said(chat):
    chat.say([user("I work at Harbex.", "Ana")], "2025-01-01")
    chat.say([user("Ana left Harbex.", "Ben")], "2025-02-01")
    assert chat.lines() == ["Ana works_at Harbex (past)"]


def test_a_speaker_named_as_the_user_id_is_the_owner(embedded):
    embedded.add([user("I live in Leeds.", "MAYA")], user_id="maya")
    assert embedded.ask("Where do I live?", user_id="maya").values == ["Leeds"]


@pytest.mark.parametrize(
    ("said", "reply", "lines"),
    [
        ("So you live in Leeds?", "Yes.", ["lives_in Leeds"]),
        ("Do you work at Harbex?", "yep", ["works_at Harbex"]),
        ("You're allergic to peanuts, right?", "That's right.", ["allergic_to peanuts"]),
        ("Are you vegetarian?", "Yes, I am.", ["diet vegetarian"]),
        ("Where do you live?", "Leeds.", ["lives_in Leeds"]),
        ("So you live in Leeds?", "No, Turin.", ["lives_in Turin"]),
        ("So you live in Leeds?", "No.", []),
        ("So you live in Leeds?", "Why do you ask?", []),
        ("You live in Leeds.", "What's the weather like?", []),
        ("Would you like to move to Oskel?", "Yes.", []),
        ("I live in the cloud. Shall I go on?", "Yes.", []),
    ],
)
def test_an_assistants_turn_counts_only_once_the_user_confirms_it(chat, said, reply, lines):
    chat.say([assistant(said), user(reply)])
    assert [line for line in chat.lines() if not line.startswith("not ")] == lines
