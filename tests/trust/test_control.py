import pytest

from kg_memory import InvalidInputError
from kg_memory.stores.protocol import Batch


def test_a_hidden_fact_is_in_no_read_until_it_is_restored(user):
    user.says("I live in London.")
    user.says("I moved to Paris. I like gin.", "> Enjoy Paris! Gin it is.", session_id="s")
    before, paris = (user.facts(), user.texts()), user.fact("Paris")
    assert "paris" in user.reads("Where do I live?")

    assert [fact.hidden for fact in user.memory.delete(paris.id, "u").revised] == [True]
    assert "paris" not in user.reads("Where do I live?")
    assert user.now() == ["gin"]
    assert user.texts()[1:] == ["[hidden] I like gin.", "[hidden] Gin it is."]

    user.memory.restore(paris.id, "u")
    assert (user.facts(), user.texts()) == before
    assert "enjoy paris" in user.reads("Where do I live?")


def test_what_repeats_a_hidden_fact_later_is_masked_too(user):
    user.says("I live in Paris.", session_id="s")
    user.memory.hide(user.fact("Paris").id, "u")
    user.says("> How is Paris?", session_id="s")
    user.says("I still live in Paris.", session_id="later")
    user.memory.rebuild(extract=True)
    assert "paris" not in user.reads("Where do I live?")


@pytest.mark.parametrize(("text", "now"), [("I live in York", ["York"]), ("Not any more", None), ("¿qué? 42 zz", None)])
@pytest.mark.parametrize("correction", [False, True])
def test_update_always_closes_or_retracts_its_target(local, text, now, correction):
    local.says("I live in Oslo.")
    local.says("I moved to Leeds last month.")
    changes = local.memory.update(local.fact("Leeds").id, text, "u", correction=correction)
    assert [fact.object for fact in (changes.retracted if correction else changes.closed)] == ["Leeds"]
    assert local.fact("Leeds").status == ("retracted" if correction else "past")
    assert local.now() == (now or sorted([text, *(["Oslo"] if correction else [])]))


@pytest.mark.parametrize("correction", [False, True])
@pytest.mark.parametrize(
    "said",
    [
        "I like gin.",
        "I visited Rome in 2010.",
        "I don't have children.",
        "I don't live in Rome.",
        "I have never been to Rome.",
        "I used to live in Rome.",
        "I am moving to Rome in 2090.",
    ],
)
def test_update_moves_every_kind_of_fact_out_of_the_present(local, said, correction):
    [fact] = local.says(said).added
    local.memory.update(fact.id, "zzz qqq", "u", correction=correction)
    assert local.memory.get(fact.id, "u").status in (
        ("retracted",) if correction else ("past", "cancelled", "retracted")
    )


def test_update_gives_no_value_to_the_wrong_person(local):
    local.says({"name": "Bram", "content": "I live in Leeds."})
    local.memory.update(local.fact("Leeds").id, "I live in York. Orla lives in Oslo.", "u")
    local.memory.update(local.fact("York").id, "Pell lives in Rome.", "u")
    assert sorted(fact.text for fact in local.memory.get_all("u")) == ["Orla lives in Oslo.", "Pell lives in Rome."]
    assert local.fact("York").subject == "Bram"


def test_an_update_dated_before_its_target_still_closes_it(local):
    local.says("I live in Leeds.", observed_at="2020-05-01T10:00")
    local.memory.update(local.fact("Leeds").id, "I live in York.", "u", observed_at="2020-05-01")
    assert local.now() == ["York"]


def test_a_correction_keeps_the_dates_of_the_wrong_value(user):
    user.says("I moved to Leeds in 2012.")
    user.memory.update(user.fact("Leeds").id, "I live in York", "u", correction=True)
    assert user.fact("York").dates == "since 2012"


def test_merging_recomputes_the_timeline_and_can_be_undone(user, opened):
    add = user.memory.add_fact
    add("Dr. Wen Halloway", "lives_in", "Oslo", user_id="u", valid_from="2010")
    add("W. Halloway", "lives_in", "Rome", user_id="u", valid_from="2015")
    before = user.facts()
    changes = opened().merge_entities("Dr. Wen Halloway", "W. Halloway", "u")
    assert [fact.object for fact in changes.closed] == ["Oslo"]
    assert [fact.object for fact in user.memory.get_all("u", subject="W. Halloway")] == ["Rome"]
    with pytest.raises(InvalidInputError, match="one entity already"):
        user.memory.merge_entities("Dr. Wen Halloway", "W. Halloway", "u")
    user.memory.undo(changes.undo_id, "u")
    assert user.facts() == before and user.memory.check() == []


def test_new_facts_reach_no_prompt_until_they_are_approved(opened, person):
    person(opened()).says("I live in London.")
    user = person(opened(require_approval=True))
    changes = user.says("I moved to Paris. I like gin.", "> Paris is lovely.", observed_at="2020-01-01")
    user.memory.add_fact("me", "likes", "opera", user_id="u")
    assert (changes.added, {fact.object for fact in changes.proposed}) == ([], {"London", "Paris", "gin"})
    seen = user.reads("Where do I live?")
    assert user.now() == ["London"] and not any(word in seen for word in ("paris", " gin", "opera"))

    proposed = {fact.object: fact.id for fact in user.memory.proposals("u")}
    assert [fact.object for fact in user.memory.approve(proposed["Paris"], "u").closed] == ["London"]
    user.memory.forget(proposed["gin"], "u")
    assert user.texts()[1:] == ["I moved to Paris. [forgotten]", "Paris is lovely."]
    assert user.now() == ["Paris"]
    user.memory.approve_all("u")
    assert (user.now(), user.memory.proposals("u"), user.memory.check()) == (["Paris", "opera"], [], [])


def test_rejecting_a_proposal_leaves_the_fact_before_it_open(opened, person):
    person(opened()).says("I live in London.", observed_at="2010")
    user = person(opened(require_approval=True))
    user.memory.forget(user.says("I moved to Paris.").proposed[-1].id, "u")
    user.memory.approve_all("u")
    assert user.now() == ["London"]


def test_under_approval_a_message_shows_nothing_before_it_is_extracted(opened, person, extractor):
    user, during = person(opened(require_approval=True)), []
    extractor.before = lambda turns: during.append(user.reads("home"))
    user.memory.add_async("I live in Paris.", user_id="u")
    user.memory.flush()
    assert "paris" not in during[0] + user.reads("home")


def test_a_pause_holds_in_every_process_and_for_one_user(user, opened, person):
    user.says("I live in Leeds.")
    opened().pause("u")
    memory = user.memory
    skips = [
        user.says("I like gin."),
        memory.add_async("I like tea.", user_id="u"),
        memory.add_fact("me", "likes", "rum", user_id="u"),
    ]
    assert all("paused" in result.skipped[0].reason for result in skips)
    assert (memory.recall("home", user_id="u").block, memory.search("Leeds", user_id="u"), memory.profile("u")) == (
        "",
        [],
        "",
    )
    assert memory.ask("Where do I live?", user_id="u").status == "unknown" and memory.stats("u").paused
    assert person(memory, "other").says("I like gin.").added
    memory.resume("u")
    assert user.now() == ["Leeds"] and "Leeds" in memory.recall("home", user_id="u").block


def test_reflect_merges_on_firm_evidence_only(user):
    memory = user.memory
    for user_id in ("u", "v"):
        for relation, value in [
            *(("has_friend", name) for name in ("Dr. Wen Halloway", "W. Halloway", "Mr Okafor", "Mrs Okafor")),
            *(("has_friend", name) for name in ("Jo Brandt", "Jan Brandt", "J. Brandt")),
            *(("uses", name) for name in ("Locker 17", "Locker 18", "Mali", "Amalia")),
            *((verb, "Pell") for verb in ("mentors", "is mentoring", "is mentored by")),
        ]:
            memory.add_fact("me", relation, value, user_id=user_id)
    before, planned = user.facts(), memory.reflect("u", dry_run=True)
    assert [found.text for found in planned.merged if found.kind == "entities"] == ["W. Halloway is Dr. Wen Halloway."]
    assert len([found for found in planned.review if found.kind == "look_alike"]) == 3
    assert (user.facts(), planned.undo_id) == (before, None)

    done = memory.reflect()
    assert [(found.user_id, found.kind) for found in done.merged] == [
        (u, kind) for u in "uv" for kind in ("entities", "facts")
    ]
    assert len(user.facts()) == len(before) - 2 and memory.check() == []
    memory.undo(done.undo_id, "u")
    assert user.facts() == before and memory.reflect().merged == []


def test_reflect_lists_what_needs_a_person(local):
    local.says("I am allergic to peanuts. I work at Harbex.", observed_at="2016-01-01")
    local.says("I am moving to Rome in May.", observed_at="2020-01-01")
    local.says("I live in Oslo.", "I also live in Bergen.", observed_at="2019-12-01")
    kinds = {
        (found.kind, local.memory.get(found.ids[0], "u").object)
        for found in local.memory.reflect("u", ref_date="2020-07").review
    }
    assert kinds == {("stale", "Harbex"), ("unconfirmed", "Rome"), ("conflict", "Bergen")}


def test_confidence_rises_with_repetition_and_is_lower_when_hedged(local):
    [plain] = local.says("I live in Leeds.").added
    [again] = local.says("I live in Leeds.").confirmed
    [hedged] = local.says("I am probably allergic to cats.").added
    assert hedged.confidence < plain.confidence < again.confidence


def test_use_counts_towards_rank_only_when_it_is_recorded(user):
    user.says("I like gin.")
    fact, memory = user.fact("gin"), user.memory

    def score():
        return next(
            row.score for row in memory.search("drinks I like", user_id="u", ref_date="2020") if row.id == fact.id
        )

    first, version = score(), memory._engine.store.reader("u").head().version
    user.reads("gin")
    assert (score(), memory._engine.store.reader("u").head().version) == (first, version)
    memory.record_use([fact.id], "u")
    assert score() > first


def test_check_finds_damage_and_rebuild_mends_it(user):
    user.says("I live in Leeds. I like gin.")
    before, store = user.facts(), user.memory._engine.store
    gin, leeds = sorted(store.reader("u").edges(), key=lambda edge: edge.relation)
    edges = [leeds.model_copy(update={"text": "Wrong."}), leeds.model_copy(update={"id": "stray"})]
    store.write("u", lambda tx: tx.apply(Batch(edges=edges, drop_edges=[gin.id])))
    found = {(fault.kind, fault.ids[0]) for fault in user.memory.check()}
    assert found == {("missing", gin.id), ("different", leeds.id), ("stray", "stray")}
    user.memory.rebuild()
    assert (user.facts(), user.memory.check()) == (before, [])
    assert "Wrong" not in user.memory.recall("home", user_id="u").block


def test_extracting_again_keeps_ids_controls_and_facts_added_by_hand(user, extractor):
    def weaker(found):
        [claims] = found.claims.values()
        wrong = claims[0].model_copy(
            update={"relation": "flies", "object": claims[0].object.model_copy(update={"name": "kites"})}
        )
        found.claims[0] = [wrong, *(claim for claim in claims if claim.relation != "lives_in")]

    extractor.after = weaker
    user.says("I live in Leeds. I like gin. I work at Harbex.")
    user.memory.add_fact("me", "likes", "opera", user_id="u")
    user.memory.hide(user.fact("gin").id, "u")
    kept = [user.fact(value) for value in ("gin", "Harbex", "opera")]
    extractor.after = lambda found: None
    assert [fact.object for fact in user.memory.rebuild("u", extract=True).added] == ["Leeds"]
    assert user.now() == ["Harbex", "Leeds", "opera"]
    assert [user.memory.get(fact.id, "u") for fact in kept] == kept
    assert user.memory.rebuild("nobody").added == [] and user.memory.users() == ["u"]
