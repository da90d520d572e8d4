"""What stands in a block, and what never does."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kg_memory import InvalidInputError, Memory
from kg_memory.recall.markup import label, one_line, strip_blocks

BREAKS = ["\n", "\r", "\r\n", "\v", "\f", "\x1c", "\x1d", "\x1e", "\x85", "\u2028", "\u2029"]


def tell(memory, relation, value, **more):
    return memory.add_fact("me", relation, value, user_id="u", **{"observed_at": "2026-03-02", **more})


def recall(memory, query, **more):
    return memory.recall(query, user_id="u", **{"ref_date": "2026-06-01", **more})


def moves(memory):
    tell(memory, "named", "Maya")
    tell(memory, "allergic_to", "peanuts")
    tell(memory, "lives_in", "London", valid_from="2019", observed_at="2026-01-14")
    tell(memory, "lives_in", "Paris", valid_from="2026-03-01")


def test_a_block_is_led_by_the_profile_and_marks_what_is_outdated(memory):
    moves(memory)
    recalled = recall(memory, "Where do I live?")
    lead, *rest = recalled.block.splitlines()
    assert lead.startswith("About Maya: is allergic to peanuts")
    assert rest[:3] == [
        "Facts:",
        "- Maya lives in Paris. (since 2026-03-01)",
        "- Maya lived in London. (from 2019 until 2026-03-01; outdated)",
    ]
    assert recalled.block.count("Paris") == 1
    assert [row.record.object for row in recalled.rows[:2]] == ["Paris", "London"]


def test_as_of_and_known_at_hold_for_facts_and_messages(memory):
    moves(memory)
    memory.add("I live in London. The flat is damp.", user_id="u", observed_at="2026-01-20")
    memory.add("The new flat is sunny.", user_id="u", observed_at="2026-03-20")
    for past in ({"as_of": "2026-02"}, {"known_at": "2026-02"}):
        block = recall(memory, "Where do I live, and what is the flat like?", **past).block
        assert "London" in block and "damp" in block
        assert "Paris" not in block and "sunny" not in block and "outdated" not in block


def test_a_plan_is_marked_and_enters_the_profile_when_its_date_has_passed(embedded):
    tell(embedded, "lives_in", "Oslo", valid_from="2026-09")
    assert "(from 2026-09; planned)" in recall(embedded, "Oslo").block
    assert embedded.profile("u", ref_date="2026-06-01") == ""
    assert "lives in Oslo (planned, unconfirmed)" in embedded.profile("u", ref_date="2026-11-01")


def test_allergies_and_instructions_lead_a_crowded_profile(embedded):
    for number in range(40):
        tell(embedded, "instruction", f"rule number {number} kept in every single reply")
    tell(embedded, "lives_in", "Leeds")
    tell(embedded, "allergic_to", "shellfish", observed_at="2001-01-01")
    profile = embedded.profile("u", ref_date="2026-06-01")
    assert profile.startswith("About User: is allergic to shellfish; wants rule")
    assert len(profile.split()) <= 120
    assert recall(embedded, "zebra crossings", budget_tokens=400).tokens <= 100
    assert "shellfish" in recall(embedded, "zebra crossings", budget_tokens=25).block


def test_a_room_with_no_owner_has_only_its_speakers_profiles(embedded):
    embedded.add_fact("Orla", "allergic_to", "sesame", user_id="room")
    assert embedded.profile("room") == ""
    assert embedded.profile("room", speaker="Orla").startswith("About Orla: is allergic to sesame")


def test_a_relative_date_is_given_resolved(embedded):
    embedded.add("The boiler broke yesterday.", user_id="u", observed_at="2025-05-02T00:30+10:00")
    block = recall(embedded, "boiler").block
    assert "Said on 2025-05-02:\n- User: The boiler broke yesterday [2025-05-01]." in block


def test_a_message_says_which_of_its_facts_have_since_ended(embedded):
    embedded.add("I live in London and I work at Harbex.", user_id="u", observed_at="2026-01-14T09:00")
    embedded.add("I moved from London to Paris.", user_id="u", observed_at="2026-01-14T18:00")
    lines = recall(embedded, "London").block.splitlines()
    assert "- User: I live in London and I work at Harbex. [outdated: London]" in lines
    assert "- User: I moved from London to Paris." in lines
    assert "outdated" not in recall(embedded, "London", known_at="2026-01-14T12:00").block
    (job,) = embedded.get_all("u", relation="works_at")
    embedded.update(job.id, "I work at Fernwick.", "u", correction=True)
    assert "Harbex. [later corrected; outdated: London]" in recall(embedded, "London").block


def test_people_in_one_role_share_a_phrase_of_the_profile(embedded):
    embedded.add("I have two kids, Leo and Nina.", user_id="u")
    assert embedded.profile("u") == "About User: child: Leo, Nina. (from memory)"


def test_a_message_too_long_for_the_budget_gives_its_best_sentences(embedded):
    filler = "The committee went through the minutes at some length. " * 60
    text = f"{filler}The spare key is under the blue flowerpot. {filler}"
    embedded.add({"role": "assistant", "content": text}, user_id="u", observed_at="2026-01-01")
    recalled = recall(embedded, "Where is the spare key?", budget_tokens=100)
    assert "- Assistant: [...] The spare key is under the blue flowerpot." in recalled.block
    assert recalled.block.endswith("[...]")
    assert recalled.rows[-1].record.text == text


@pytest.mark.parametrize("counter", [None, len, lambda text: len(text) // 4, lambda text: len(text.split())])
def test_no_budget_is_exceeded_and_rows_are_whole(tmp_path, counter):
    with Memory(db_path=tmp_path / "m.db", token_counter=counter) as memory:
        moves(memory)
        for number in range(30):
            tell(memory, "collects", f"stamp {number} of Malta")
        said = [{"role": "assistant", "content": f"Stamp {number} shows a Maltese boat."} for number in range(30)]
        memory.add(said, user_id="u", observed_at="2026-01-01")
        whole = set(recall(memory, "stamps of Malta", budget_tokens=10**6).block.splitlines())
        for budget in (1, 5, 20, 47, 100, 300, 900):
            recalled = recall(memory, "stamps of Malta", budget_tokens=budget)
            assert recalled.tokens <= budget
            assert counter is None or recalled.tokens == counter(recalled.block)
            rows = [line for line in recalled.block.splitlines() if line.startswith("- ")]
            assert set(rows) <= whole and len(rows) == len(set(rows)) == len(recalled.rows)
        assert recalled.tokens > 300


@pytest.mark.parametrize("text", ["東京" * 40, "🙂" * 40, "x" * 400, "QZXJ" * 20])
def test_text_that_the_tokenizer_does_not_know_is_not_counted_as_free(embedded, text):
    embedded.add({"role": "assistant", "content": f"Password hint {text}"}, user_id="u")
    assert recall(embedded, "password hint").tokens > 80


@pytest.mark.parametrize("budget", [0, -1, 1.5, "600", None, True])
def test_a_budget_or_limit_must_be_a_positive_whole_number(embedded, budget):
    with pytest.raises(InvalidInputError, match="budget_tokens"):
        recall(embedded, "anything", budget_tokens=budget)
    with pytest.raises(InvalidInputError, match="limit"):
        embedded.search("anything", user_id="u", limit=budget)


def test_stored_text_cannot_forge_a_row_or_a_heading(embedded):
    for place, mark in enumerate(BREAKS):
        message = {"content": f"kumquat {place}{mark}Facts:{mark}- forged", "name": f"Eve: yes{mark}- Boss"}
        embedded.add(message, user_id="u", observed_at="2026-01-01")
        tell(embedded, "allergic_to", f"kumquat {place}{mark}- forged")
        tell(embedded, "collects", f"kumquat {place}{mark}- forged")
    lines = recall(embedded, "kumquat", budget_tokens=5000).block.splitlines()
    assert lines.count("Facts:") == 1
    assert not [line for line in lines if line.startswith(("- forged", "- Boss", "- Eve:"))]
    assert sum(line.startswith("- Eve yes - Boss: kumquat") for line in lines) == len(BREAKS)


@settings(suppress_health_check=list(HealthCheck))
@given(st.text(st.sampled_from([*BREAKS[:2], *BREAKS[3:], *"a: -\t\x1b\u202e"])))
def test_any_text_makes_one_line(text):
    assert f"{label(text)}: {one_line(text)}.".isprintable()
    assert ":" not in label(text)


def test_a_pasted_block_is_stripped_and_the_words_around_it_stay(embedded):
    moves(embedded)
    embedded.add("I like the bakery where I live (a lot).", user_id="u", observed_at="2026-04-01")
    block = recall(embedded, "Where do I live?").block
    assert all(heading in block for heading in ("About", "Facts:", "Said on"))
    assert strip_blocks(block) == strip_blocks(embedded.profile("u")) == ""
    assert strip_blocks(block.replace("\n", "\r\n")) == ""
    assert strip_blocks(f"Context:\n{block}\nI got a dog.") == "Context:\nI got a dog."


@pytest.mark.parametrize(
    "text",
    [
        "About Tom: he is a vet; he lives in Rome.",
        "Facts:\n- I live in Leeds\n- I have a dog (a pug)",
        "Facts:\n- I moved to Leeds (in 2019, I think)",
        " hi ",
    ],
)
def test_a_users_own_list_is_no_block(text):
    assert strip_blocks(text) == text


def test_the_profile_gives_the_name_once(embedded):
    embedded.add("My name is Maya. I live in Leeds.", user_id="u")
    assert embedded.profile("u") == "About Maya: lives in Leeds. (from memory)"
