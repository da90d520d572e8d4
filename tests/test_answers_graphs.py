"""`Memory.ask` over small graphs, each made for one rule."""

import pytest

from kg_memory import Memory


def ask(memory, question, **options):
    return memory.ask(question, user_id="u", ref_date="2026-01-15", **options)


def say(memory, *messages, on="2025-06-01"):
    for message in messages:
        memory.add(message, user_id="u", observed_at=on)


def test_both_stores_give_the_same_answers(memory):
    say(
        memory,
        "I'm allergic to sesame and latex. My sister Ana lives in Tarnby.",
        "The Heron report is due on 9 March 2026.",
    )
    assert ask(memory, "What am I allergic to?").values == ["sesame", "latex"]
    assert ask(memory, "Where does my sister live?").values == ["Tarnby"]
    assert ask(memory, "Who lives in Tarnby?").values == ["Ana"]
    assert ask(memory, "When is the deadline?").values == ["2026-03-09"]


def test_each_speaker_of_a_room_is_their_own_i(embedded):
    turns = [("Ana", "I live in Tarnby."), ("Bram", "I live in Oskel.")]
    say(embedded, [{"role": "user", "name": name, "content": text} for name, text in turns])
    assert ask(embedded, "Where do I live?", speaker="Bram").values == ["Oskel"]
    assert ask(embedded, "Where do I live?", speaker="Ana").text.startswith("You live in Tarnby")
    assert ask(embedded, "Where does Ana live?", speaker="Bram").text.startswith("Ana lives in Tarnby")
    assert ask(embedded, "Where do I live?", speaker="Cleo").status == "unknown"


def test_two_people_with_one_name(embedded):
    say(embedded, "My cousin Daniel lives in Tarnby.", "My colleague Daniel lives in Oskel.")
    answer = ask(embedded, "Where does Daniel live?")
    assert (answer.status, answer.values) == ("ambiguous", [])
    assert "cousin" in answer.text and "colleague" in answer.text
    assert ask(embedded, "Where does my cousin Daniel live?").values == ["Tarnby"]
    assert ask(embedded, "Which Daniel lives in Oskel?").values == ["colleague"]


def test_a_pronoun_needs_one_possible_referent(embedded):
    say(embedded, "I live in Velmouth.", "My sister Ana lives in Tarnby.", "My brother Bram lives in Oskel.")
    assert ask(embedded, "Where does she live?").values == ["Tarnby"]
    say(embedded, "My aunt Cleo lives in Porto.")
    assert ask(embedded, "Where does she live?").status == "ambiguous"


def test_a_correction_never_answers_before(embedded):
    say(embedded, "I live in Tarnby.", on="2025-01-01")
    [fact] = embedded.get_all("u")
    embedded.update(fact.id, "I live in Oskel.", "u", correction=True, observed_at="2025-02-01")
    assert ask(embedded, "Where did I live before Oskel?").status == "unknown"
    answer = ask(embedded, "Did I ever live in Tarnby?")
    assert (answer.values, answer.facts[0].status) == (["no"], "retracted")


def test_a_hidden_fact_answers_nothing(embedded):
    say(embedded, "I live in Tarnby.")
    embedded.hide(embedded.get_all("u")[0].id, "u")
    assert ask(embedded, "Where do I live?").status == "unknown"


def test_a_cancelled_plan(embedded):
    say(embedded, "I live in Tarnby.", "I'm moving to Perth in March 2026.")
    say(embedded, "The move to Perth is off.", on="2025-09-01")
    assert ask(embedded, "Is the move to Perth still on?").values == ["no"]
    assert ask(embedded, "Where was I planning to move?").values == ["Perth"]
    assert ask(embedded, "Where am I moving?").status == "unknown"


def test_a_detail_can_be_the_answer(embedded):
    say(embedded, "I bought a kayak from Pell.")
    assert ask(embedded, "Who did I buy the kayak from?").values == ["Pell"]


def test_a_modifier_is_accepted_only_if_it_was_told(embedded):
    say(embedded, "My migraines are bad. I take propranolol.")
    assert ask(embedded, "What is my migraine medication?").values == ["propranolol"]
    assert ask(embedded, "What is my asthma medication?").status == "unknown"


@pytest.mark.parametrize(("said", "value"), [("$1,450", "1450"), ("900 euros", "900"), ("62k", "62k")])
def test_an_amount_is_its_bare_number(embedded, said, value):
    say(embedded, f"My rent is {said}.")
    answer = ask(embedded, "How much is my rent?")
    assert answer.values == [value]
    assert said in answer.text


def test_a_name_is_not_read_as_a_date_or_an_operator(embedded):
    embedded.add_fact("Orla", "works_at", "After May Ltd", user_id="u", valid_from="2019", valid_to="2021")
    embedded.add_fact("Orla", "works_at", "Fernwick", user_id="u", valid_from="2022")
    assert ask(embedded, "Where did Orla work after After May Ltd?").values == ["Fernwick"]
    assert ask(embedded, "When did Orla join After May Ltd?").values == ["2019"]


def test_an_open_relation_is_asked_for_by_its_verb(embedded):
    embedded.add_fact("Orla", "breeds", "alpacas", user_id="u")
    assert ask(embedded, "What does Orla breed?").values == ["alpacas"]
    assert ask(embedded, "What does Orla eat?").status == "unknown"


def test_a_users_own_relation_is_asked_for_by_its_words(tmp_path):
    relations = tmp_path / "relations.toml"
    relations.write_text('[moors_at]\nvalues = "one"\ntype = "place"\nphrasings = ["moor at"]\nnouns = ["berth"]\n')
    with Memory(db_path=tmp_path / "memory.db", relations_file=relations) as memory:
        memory.add_fact("Orla", "moors_at", "Tarnby", user_id="u", valid_from="2020")
        memory.add_fact("Orla", "moors_at", "Oskel", user_id="u", valid_from="2023")
        assert ask(memory, "Where does Orla moor?").values == ["Oskel"]
        assert ask(memory, "What was Orla's previous berth?").values == ["Tarnby"]


def test_the_owner_can_be_asked_about_by_name(embedded):
    say(embedded, "My name is Maya.", "I live in Turin.")
    assert ask(embedded, "Where does Maya live?").values == ["Turin"]


def test_each_speaker_has_their_own_relatives(embedded):
    turns = [("Ana", "My sister lives in Leeds."), ("Ben", "My sister lives in Turin.")]
    say(embedded, [{"role": "user", "name": name, "content": text} for name, text in turns])
    assert ask(embedded, "Where does my sister live?", speaker="Ben").values == ["Turin"]
    assert ask(embedded, "Where does Ana's sister live?", speaker="Ben").values == ["Leeds"]
    assert ask(embedded, "Where does my sister live?", speaker="Cleo").status == "unknown"


def test_where_fits_an_own_relation_that_has_no_type(tmp_path):
    relations = tmp_path / "relations.toml"
    relations.write_text('[hosting]\nphrasings = ["deploy to"]\n')
    with Memory(db_path=tmp_path / "memory.db", relations_file=relations) as memory:
        memory.add_fact("me", "hosting", "Frankfurt", user_id="u", valid_from="2020")
        assert ask(memory, "Where do we deploy to?").values == ["Frankfurt"]


def test_a_dislike_told_with_the_word_like_is_no_liking(embedded):
    say(embedded, "I don't like broccoli.")
    assert ask(embedded, "Do I like broccoli?").values == ["no"]
    assert ask(embedded, "What do I like?").values == []


def test_where_someone_grew_up_is_their_first_home(embedded):
    say(embedded, "I grew up in Tarnby. I lived in Oskel from 2010 to 2015. I have lived in Leeds since 2015.")
    answer = ask(embedded, "Where did I live before Oskel?")
    assert (answer.values, answer.facts[0].relation) == (["Tarnby"], "grew_up_in")
    assert ask(embedded, "Where do I live?").values == ["Leeds"]


def test_a_value_of_no_known_kind_is_of_its_timelines_kind(embedded):
    say(embedded, "I play badminton and sepak takraw. I do pottery.")
    assert sorted(ask(embedded, "What sports do I play?").values) == ["badminton", "sepak takraw"]


def test_a_question_of_more_words_than_any_fact_has_is_unknown(embedded):
    say(embedded, "I live in Leeds.")
    assert ask(embedded, "a is my pw " * 200 + "where do I live").status == "unknown"
