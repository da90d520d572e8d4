import json

import pytest

from kg_memory import ExtractionError, Memory


def verb(name, value, **fields):
    return name, value, {"wording": [f"{name}s", f"{name}ed"], **fields}


def choose(action, words, claim=1):
    """Picks the shown fact that holds these words."""

    def step(body):
        shown = json.loads(body["messages"][1]["content"].split("\n")[claim - 1])["facts"]
        number = next(int(number) for number, text in shown.items() if words in text)
        return {"decisions": [{"claim": claim, "action": action, "fact": number}]}

    return step


def shown(server):
    return [
        text.rpartition(". (")[0] for line in server.asked().split("\n") for text in json.loads(line)["facts"].values()
    ]


def statuses(memory):
    return {fact.object: fact.status for fact in memory.get_all("u", history=True, ref_date="2026-04-01")}


@pytest.fixture
def walks(tell):
    return tell("I walk to work.", verb("walk", "to work"), at="2025-01-01").added[0]


def test_what_the_rules_can_place_costs_no_second_call(server, modelled, tell, walks):
    tell("I live in Tarnby.", ("lives_in", "Tarnby"), at="2025-01-01")
    tell("I live in Velmouth now.", ("lives_in", "Velmouth"))
    tell("I work at Fernwick.", ("works_at", "Fernwick"))
    tell("I run the Fernwick chess club.", ("runs", "Fernwick chess club"))
    tell("I still walk to work.", verb("walk", "to work"))
    tell("I jumped off a pier.", verb("jump", "off a pier", kind="episodic"))
    tell("I stopped walking to work.", verb("walk", "to work", aspect="ended"), at="2026-03-11")
    assert len(server.requests) == 8
    over = {name for name, status in statuses(modelled).items() if status != "current"}
    assert over == {"Tarnby", "to work", "off a pier"}


def test_an_update_closes_the_fact_and_the_log_alone_gives_the_same_graph(server, settings, modelled, tell, walks):
    cycling = verb("pedal", "to the office", aspect="began", start="2026-02")
    changes = tell("Since February I pedal to the office.", cycling, then=[choose("update", "walks")])
    assert [(fact.id, fact.dates) for fact in changes.closed] == [(walks.id, "by 2025-01-01 until 2026-02")]
    assert [fact.text for fact in changes.added] == ["User pedals to the office."]
    assert changes.usage == {"calls": 2, "input_tokens": 200, "output_tokens": 20}
    with Memory(db_path=settings["db_path"]) as keyless:
        assert keyless.get_all("u", history=True, known_at="2027") == modelled.get_all("u", history=True)
    modelled.forget(walks.id, "u")
    assert statuses(modelled) == {"to the office": "current"}


def test_a_correction_retracts(modelled, tell, walks):
    tell("Sorry, I meant that I pedal.", verb("pedal", "there", flags=["correction"]), then=[choose("update", "walks")])
    assert statuses(modelled) == {"to work": "retracted", "there": "current"}


def test_a_no_op_confirms_the_fact(modelled, tell, walks):
    changes = tell("I commute on foot.", verb("commute", "on foot"), then=[choose("noop", "walks")])
    assert [(fact.text, len(fact.sources)) for fact in changes.confirmed] == [(walks.text, 2)]
    assert statuses(modelled) == {"to work": "current"}


@pytest.mark.parametrize(("aspect", "status"), [("ended", "past"), ("denied", "past"), ("never", "retracted")])
def test_an_ending_in_other_words_reaches_its_fact(modelled, tell, aspect, status):
    tell("I play the oboe.", ("hobby", "oboe"), at="2025-01-01")
    tell("Le hautbois, non.", ("hobby", "hautbois", {"aspect": aspect}), then=[choose("delete", "oboe")])
    assert statuses(modelled) == {"oboe": status}


def test_a_planned_update_waits_for_its_date(modelled, tell, walks):
    plan = verb("pedal", "there", aspect="began", start="2026-09")
    tell("From September I will pedal there.", plan, then=[choose("update", "walks")])
    assert statuses(modelled) == {"to work": "current", "there": "planned"}


def test_a_standing_instruction_replaces_its_opposite(modelled, tell):
    tell("Use lots of emojis.", ("instruction", "lots of emojis"), at="2025-01-01")
    tell("No more emojis.", ("instruction", "no emojis"), then=[choose("update", "lots")])
    assert statuses(modelled) == {"lots of emojis": "past", "no emojis": "current"}


def test_the_model_is_shown_only_that_subjects_standing_facts_from_before(server, modelled, tell, walks):
    ana = {"subject": "Ana", "subject_noun": "sister", "subject_owner": "me"}
    tell("My sister Ana rows to work.", verb("row", "to work", **ana), at="2025-01-01")
    tell("I work at Harbex.", ("works_at", "Harbex"), at="2025-01-01")
    modelled.hide(modelled.add_fact("me", "pedal", "in secret", user_id="u", observed_at="2025").added[0].id, "u")
    modelled.add_fact("me", "pedal", "to school", user_id="u", valid_from="2001", valid_to="2005", observed_at="2025")
    modelled.add_fact("me", "pedal", "to a later job", user_id="u", observed_at="2026-06-01")
    modelled.add_fact("me", "pedal", "elsewhere", user_id="someone else", observed_at="2025")
    tell("I pedal to work at Harbex.", verb("pedal", "to work"), then=[{"decisions": []}])
    assert shown(server) == ["User walks to work"]
    sister = ana | {"subject": ""}
    tell("My sister sails to work.", verb("sail", "to work", **sister), then=[{"decisions": []}])
    assert shown(server) == ["Ana rows to work"]


@pytest.mark.parametrize("number", [0, -1, 2])
def test_a_fact_that_was_not_shown_cannot_be_closed(modelled, tell, walks, number):
    tell("I live in Tarnby.", ("lives_in", "Tarnby"), at="2025-01-01")
    decisions = [{"claim": claim, "action": "delete", "fact": number} for claim in (1, 9)]
    changes = tell("I pedal to work.", verb("pedal", "there"), then=[{"decisions": decisions}])
    assert set(statuses(modelled).values()) == {"current"}
    assert (len(changes.added), ["not shown" in skip.reason for skip in changes.skipped]) == (1, [True])


def test_all_doubtful_claims_share_one_call(server, modelled, tell, walks):
    claims = verb("collect", "stamps"), verb("pedal", "there")
    tell("I collect stamps and pedal to work.", *claims, then=[choose("update", "walks", claim=2)])
    assert len(server.requests) == 3
    assert statuses(modelled) == {"to work": "past", "stamps": "current", "there": "current"}


def test_a_failed_decision_writes_no_fact_and_keeps_the_message(server, modelled, tell, walks):
    with pytest.raises(ExtractionError, match="refused"):
        tell("I pedal to work.", verb("pedal", "there"), then=[server.completion(None, refusal="No.")])
    assert (statuses(modelled), modelled.stats("u").failed) == ({"to work": "current"}, 1)
    assert modelled.stats("u").usage["calls"] == 3


def test_reading_a_message_again_decides_against_the_graph_as_it_stood(server, modelled, tell, walks):
    tell("I pedal to work.", verb("pedal", "there"), then=[choose("update", "walks")])
    facts = modelled.get_all("u", history=True)
    for text, name, value in [("I walk to work.", "walk", "to work"), ("I pedal to work.", "pedal", "there")]:
        server.script({"claims": [server.claim(text, name, value, **verb(name, value)[2])]})
    server.script(choose("update", "walks"))
    modelled.rebuild("u", extract=True)
    assert modelled.get_all("u", history=True) == facts
