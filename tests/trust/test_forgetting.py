import re

import pytest
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st

from kg_memory import NotFoundError


@pytest.mark.parametrize("erase", ["fact", "episode", "user"])
def test_neither_words_nor_vectors_are_left(opened, person, stored, erase):
    user = person(opened(hnsw_threshold=0))
    person(user.memory, "other").says("I live in Leeds.")
    said = user.says(
        "My parrot is Zyxqua.", "> Zyxqua is a fine name! Anything else?", session_id="s", metadata={"title": "Zyxqua"}
    )
    assert "zyxqua" in user.reads("my parrot")
    user.memory._engine.recaller.indexes.settle()
    vectors = user.memory._engine.store.reader("u").vectors(ids=[user.fact("Zyxqua").id, *said.episode_ids])
    assert len(vectors) == 3 and all(vector in stored() for vector in vectors.values())

    if erase == "user":
        user.memory.delete_user("u")
    else:
        user.memory.forget(user.fact("Zyxqua").id if erase == "fact" else said.episode_ids[0], "u")

    left = stored()
    assert b"zyxqua" not in left.lower() and not any(vector[-64:] in left for vector in vectors.values())
    assert b"Leeds" in left
    assert "zyxqua" not in user.reads("my parrot") + person(opened()).reads("my parrot")


def test_other_facts_and_words_of_the_message_survive(user):
    user.says("I like tea, coffee and gin. I live in Leeds.", "> Coffee is great. How is the weather?")
    user.forgets("coffee")
    assert user.now() == ["Leeds", "gin", "tea"]
    assert user.texts() == ["I like tea, [forgotten] and gin. I live in Leeds.", "[forgotten] How is the weather?"]
    user.forgets("gin")  # its span has moved
    assert user.texts()[0] == "I like tea, [forgotten] and [forgotten]. I live in Leeds."


def test_the_fact_before_stays_closed(user):
    user.says("I live in London.")
    user.says("I moved to Paris last month.")
    london = user.fact("London")
    user.forgets("Paris")
    assert user.facts() == [london]


@pytest.mark.parametrize(
    ("story", "value"),
    [
        (["I moved from Leeds to York in 2012."], "York"),
        (["I moved from Leeds to York in 2012."], "Leeds"),
        (["I live in Leeds.", "I moved from Leeds to York last month.", "I moved back to Leeds."], "York"),
        (["I live in Oslo.", "I moved to Leeds in January.", "Sorry, I meant York, not Leeds."], "York"),
        (["I live in Oslo.", "I moved to Leeds in January.", "Sorry, I meant York, not Leeds."], "Leeds"),
        (["I drive a Skoda.", "A Volvo replaced the Skoda."], "Skoda"),
        (["I drive a Skoda.", "A Volvo replaced the Skoda."], "Volvo"),
        (["I live in Paris. Before that I lived in Oslo."], "Paris"),
        (["I live in Paris.", "I moved to Oslo in 2003."], "Paris"),
        (["I moved to Oskel in 2003.", "I live in York.", "Before Oskel I lived in York."], "Oskel"),
        (["I moved to Oskel in 2006.", "I moved to York in 2005.", "Sorry, I meant Leeds, not York."], "York"),
        (["I moved to York in 2010.", "Before Oskel I lived in York.", "I moved from Oskel to Leeds."], "Oskel"),
        (["I moved from Leeds to York.", "Sorry, I meant Oskel, not York."], "Oskel"),
        (["I moved to Leeds.", "Sorry, I meant York, not Leeds.", "Sorry, I meant Oskel, not York."], "York"),
        (["I moved to Leeds.", "Sorry, I meant York, not Leeds.", "Sorry, I meant Oskel, not York."], "Oskel"),
        (["I moved to York in 2010.", "I moved to Oskel in 2010.", "I moved to York in 2010."], "Oskel"),
        (["Before Leeds I lived in York.", "I moved to Oskel in 2010."], "Oskel"),
        (["My sister Ana lives in Oslo."], "Oslo"),
        (["I have a parrot.", "My parrot is called Zyxqua."], "Zyxqua"),
        (["I work at Harbex.", "I quit Harbex.", "I joined Norvane."], "Harbex"),
        (["My name is Maya and I live in Rome."], "Maya"),
    ],
)
def test_facts_that_leant_on_a_forgotten_one_stand_alone(local, tmp_path, story, value):
    def summary(facts):
        return {(f.subject_id, f.relation, f.object, f.status, f.valid_from, f.valid_to) for f in facts}

    for message in story:
        local.says(message)
    others = [fact for fact in local.facts() if fact.object != value]
    local.forgets(value)
    assert summary(local.facts()) == summary(others)
    assert [local.memory.get(fact.id, "u").object for fact in others] == [fact.object for fact in others]
    assert value.lower().encode() not in (tmp_path / "embedded.db").read_bytes().lower()


def test_a_blank_shows_in_no_read_and_goes_with_the_last_fact_that_it_placed(user, stored):
    user.says("Before Leeds I lived in York.")
    [oskel] = user.says("I moved to Oskel in 2010.").added
    york = user.fact("York")
    user.forgets("Oskel")
    assert user.facts() == [york] and b"oskel" not in stored().lower()
    assert not re.search(r"forgotten\w", user.reads("Where did I live?"))
    with pytest.raises(NotFoundError):
        user.memory.get(oskel.id, "u")

    user.memory.rebuild("u", extract=True)
    assert user.facts() == [york]
    assert user.says("I moved to Turin.").closed == [] and user.now() == ["Turin"]
    user.forgets("York")
    user.forgets("Turin")
    assert not any(entry.claim for entry in user.memory._engine.store.reader("u").entries())


def test_one_of_two_stays_that_a_correction_gave_goes_alone_and_the_name_goes_with_the_other(local, person, tmp_path):
    for message in "I moved to York in 2005.", "I used to live in York.", "I live in Oskel.":
        local.says(message)
    local.says("Sorry, I meant Oskel, not York.")
    first, second = (fact for fact in local.facts() if fact.object == "Oskel")
    others = [(fact.id, fact.dates) for fact in local.facts() if fact != first]
    local.memory.forget(first.id, "u")
    assert [(fact.id, fact.dates) for fact in local.facts()] == others

    local.memory.export("u", tmp_path / "backup.jsonl")
    local.memory.import_file(tmp_path / "backup.jsonl", user_id="copy")
    assert [(fact.id, fact.dates) for fact in person(local.memory, "copy").facts()] == others

    local.memory.forget(second.id, "u")
    assert [fact.object for fact in local.facts()] == ["York"]
    assert "Oskel" not in repr(local.memory._engine.store.reader("u").entries()) + repr(local.texts())


def test_a_namesake_keeps_its_name(local):
    local.says("My dog is called Orla.")
    [sister] = local.says("My sister is Orla.").added
    local.memory.forget(sister.id, "u")
    assert ([fact.text for fact in local.facts()], local.texts()[0]) == (
        ["User's dog is Orla."],
        "My dog is called Orla.",
    )


def test_a_denial_that_the_forgotten_fact_had_ended_stays_ended(local):
    local.says("I don't have children.")
    [daughter] = local.says("My daughter is Mira.").added
    local.memory.forget(daughter.id, "u")
    assert [(fact.negated, fact.status) for fact in local.facts()] == [(True, "past")]


def test_a_value_given_by_update_outlives_the_one_that_it_replaced(local):
    local.says("I live in Leeds.")
    local.memory.update(local.fact("Leeds").id, "I live in York", "u")
    local.forgets("Leeds")
    assert [fact.text for fact in local.facts()] == ["User lives in York."]


def test_a_date_is_erased_in_the_words_that_were_said(local):
    local.says("My birthday is June 18th.", "> Noted, your birthday is on June 18. Any plans?")
    local.memory.forget(local.facts()[0].id, "u")
    assert "18" not in "".join(local.texts()) and local.texts()[1].endswith("Any plans?")


def test_sending_the_same_again_does_not_bring_it_back(user):
    def send():
        user.says("I live in Leeds.", "I work at Harbex.", session_id="s", observed_at="2020-01-01")
        user.memory.add_fact("me", "likes", "gin", user_id="u", valid_from="2019")

    send()
    user.forgets("Leeds")
    user.forgets("gin")
    user.memory.forget(user.fact("Harbex").sources[0], "u")
    send()
    user.memory.rebuild("u", extract=True)
    assert (user.facts(), user.texts()) == ([], ["[forgotten]"])
    user.says("I live in Leeds.")
    assert user.now() == ["Leeds"]


def test_forgetting_an_episode_keeps_what_was_also_said_elsewhere_and_keeps_it_hidden(local):
    first = local.says("I live in Leeds. I like gin.")
    local.memory.hide(local.fact("Leeds").id, "u")
    local.says("I live in Leeds.")
    local.memory.forget(first.episode_ids[0], "u")
    assert [(fact.object, fact.hidden) for fact in local.facts()] == [("Leeds", True)]
    assert local.texts() == ["[hidden]"]
    with pytest.raises(NotFoundError):
        local.memory.forget(first.episode_ids[0], "u")


def test_a_request_in_a_chat_erases_nothing_by_itself_and_goes_with_the_fact(local):
    local.says("I like Zyxqua.")
    assert local.says("Forget my Zyxqua preference.").forget_requests == ["my Zyxqua preference"]
    assert local.now() == ["Zyxqua"]
    assert [found.kind for found in local.memory.reflect("u", ref_date="2017-03-05").review] == ["forget_request"]
    local.forgets("Zyxqua")
    assert "zyxqua" not in local.reads("preference")


def test_a_summary_is_masked_and_erased_with_its_sources(user, extractor, stored):
    extractor.after = lambda found: setattr(found, "summary", "They spoke of a northern home; pw: hunter22")
    said = user.says("I live in Leeds.", session_id="s")
    [_, summary] = user.memory.episodes("u")
    assert (summary.role, summary.text) == ("summary", "They spoke of a northern home; pw: [secret]")
    assert summary.id not in said.episode_ids
    user.memory.hide(user.fact("Leeds").id, "u")
    assert "northern" not in user.reads("home")
    user.memory.restore(user.fact("Leeds").id, "u")
    assert "northern" in user.reads("home")
    user.forgets("Leeds")
    assert b"northern" not in stored()


def test_another_process_sees_the_erasure_and_does_not_write_it_back(opened, person):
    one, other = person(opened()), person(opened())
    one.says("I live in Leeds.")
    assert "leeds" in one.reads("home")
    other.forgets("Leeds")
    assert one.says("I moved to York.").closed == []
    assert "leeds" not in one.reads("home")


MOVES = ["I live in {0}.", "I moved to {0} last month.", "I moved from {1} to {0}.", "I used to live in {0}."]
HINDSIGHT = ["I moved to {0} in 2005.", "Before {1} I lived in {0}.", "Sorry, I meant {0}, not {1}."]
TOWNS = st.permutations(["Tarnby", "Velmouth", "Oskel", "Quillon"])
STEPS = st.tuples(st.sampled_from(MOVES), TOWNS)


@settings(max_examples=20, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(STEPS, min_size=2, max_size=5), st.integers(0, 10))
def test_forgetting_a_home_brings_no_other_back(embedded, person, steps, pick):
    embedded.delete_user("u")
    user = person(embedded)
    for sentence, towns in steps:
        user.says(sentence.format(*towns))
    facts = user.facts()
    doomed = facts[pick % len(facts)]
    embedded.forget(doomed.id, "u")
    others = [fact for fact in facts if fact is not doomed]
    assert user.now() == sorted(fact.object for fact in others if fact.status == "current")
    assert sorted(fact.object for fact in user.facts()) == sorted(fact.object for fact in others)
    assert embedded.check() == []
    if all(fact.object != doomed.object for fact in others):
        assert doomed.object not in repr(embedded._engine.store.reader("u").entries()) + repr(user.texts())


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.sampled_from(MOVES + HINDSIGHT), TOWNS), min_size=2, max_size=4), st.integers(0, 10))
def test_forgetting_a_home_alters_no_other(embedded, person, steps, pick):
    def outline(facts):
        return {(f.id, f.object, f.status, f.valid_from, f.valid_to) for f in facts}

    embedded.delete_user("u")
    user = person(embedded)
    for sentence, towns in steps:
        user.says(sentence.format(*towns))
    facts = user.facts()
    assume(facts)
    doomed = facts.pop(pick % len(facts))
    embedded.forget(doomed.id, "u")
    assert outline(user.facts()) == outline(facts)
