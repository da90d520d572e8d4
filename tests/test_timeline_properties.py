"""What holds for any log at all. Few values and few dates, so that claims collide."""

import itertools
from datetime import UTC, datetime, timedelta, timezone

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kg_ingest.catalogue import Catalogue
from kg_ingest.claims import Aspect, Claim, Mention
from kg_ingest.periods import LENGTH, Period
from kg_memory.derive.assertions import POSITIVE
from kg_memory.derive.graph import Derivation
from kg_memory.records import Control, Entry
from kg_memory.stores.protocol import Batch

CATALOGUE = Catalogue.load()
ONE_AT_A_TIME = {"relation": "lives_in"}
LINES = [ONE_AT_A_TIME, {"relation": "allergic_to"}, {"relation": "collects"}, {"relation": "saw", "kind": "episodic"}]
DAYS = [
    (2019, 6, 5),
    (2020, 1, 1),
    (2020, 3, 1),
    (2020, 3, 10),
    (2020, 3, 11),
    (2020, 3, 31),
    (2020, 9, 9),
    (2022, 2, 2),
]
ZONES = [UTC, timezone(timedelta(hours=10)), timezone(timedelta(hours=-8))]

moments = st.sampled_from([datetime(*day, hour, 30, tzinfo=UTC) for day in DAYS for hour in (9, 23)])
periods = st.builds(Period.around, moments, st.sampled_from(sorted(LENGTH)))
values = st.sampled_from([Mention(name=name, type="place") for name in ("Tarnby", "Oskel", "Velmouth")])
DETAILS = {
    **dict.fromkeys(("start", "end", "during"), periods),
    **dict.fromkeys(("last_day", "planned", "also", "instead", "correction", "guessed"), st.just(True)),
    **dict.fromkeys(("replaces", "before", "after"), values),
    "object": st.none(),
}


@st.composite
def logs(draw, lines=LINES, without=()):
    """Entries in their order of arrival, no two said at one instant."""
    used = draw(st.lists(st.sampled_from(lines), min_size=1, max_size=2))
    names = st.sampled_from(["start", "end", *(name for name in DETAILS if name not in without)])
    entries = []
    for seq in range(draw(st.integers(1, 7))):
        fields = {"object": draw(values), "aspect": draw(st.sampled_from([Aspect.HOLDS, Aspect.BEGAN, *Aspect]))}
        fields |= {name: draw(DETAILS[name]) for name in draw(st.lists(names, max_size=3))}
        said = (draw(moments) + timedelta(seconds=seq)).astimezone(draw(st.sampled_from(ZONES)))
        claim = Claim(**draw(st.sampled_from(used)), **fields)
        entries.append(Entry(id=f"f{seq}", seq=seq, observed_at=said, recorded_at=said, claim=claim))
    return entries


@st.composite
def logs_with_controls(draw):
    entries = draw(logs())
    for action in draw(st.lists(st.sampled_from(["hide", "restore"]), max_size=2)):
        control, said = Control(action=action, targets=(draw(st.sampled_from(entries)).id,)), draw(moments)
        entries.append(
            Entry(id=f"c{len(entries)}", seq=len(entries), observed_at=said, recorded_at=said, control=control)
        )
    return entries


def derive(entries):
    return Derivation("u", CATALOGUE, entries).edges()


@given(logs(), st.data())
def test_any_order_of_arrival_gives_the_same_facts(entries, data):
    shuffled = [entry.model_copy(update={"seq": seq}) for seq, entry in enumerate(data.draw(st.permutations(entries)))]
    # A fact takes its id from the first of its claims to arrive.
    first, second = ([edge.model_dump(exclude={"id"}) for edge in derive(log)] for log in (entries, shuffled))
    assert first == second


@given(logs([ONE_AT_A_TIME], without=["also"]))
def test_a_one_at_a_time_timeline_never_overlaps(entries):
    held = [edge for edge in derive(entries) if edge.state == "held" and not edge.negated]
    assert all(edge.end for edge in held[:-1])
    for earlier, later in itertools.combinations([edge for edge in held if edge.placed], 2):
        if bound := later.start or later.end:
            assert earlier.end.at <= bound.at


@given(logs())
def test_no_edge_ends_before_it_starts(entries):
    for edge in derive(entries):
        assert all(bound.at <= bound.latest for bound in (edge.start, edge.end) if bound)
        assert not (edge.start and edge.end) or edge.start.at <= edge.end.at


@given(logs())
def test_closing_never_loses_a_fact(entries):
    """Whatever was said to hold is on record under its claim's id, be it closed, cancelled or retracted since."""
    edges = derive(entries)
    assert len({edge.id for edge in edges}) == len(edges)
    on_record = {(id_, edge.object) for edge in edges for id_ in edge.claim_ids if not edge.negated}
    for entry in entries:
        if entry.claim.object and entry.claim.aspect in POSITIVE:
            assert (entry.id, entry.claim.object.name) in on_record


@given(logs_with_controls(), st.data())
def test_extending_equals_deriving_from_scratch(entries, data):
    derivation, kept, taken = Derivation("u", CATALOGUE), {}, 0
    while taken < len(entries):
        batch = entries[taken : taken + data.draw(st.integers(1, 3))]
        taken += len(batch)
        changed, _ = derivation.extend(batch)
        kept |= {timeline: derivation.edges([timeline]) for timeline in changed}
        assert [edge for timeline in sorted(kept) for edge in kept[timeline]] == derive(entries[:taken])


USERS = (f"user{n}" for n in itertools.count())


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(logs_with_controls())
def test_a_stored_graph_equals_deriving_from_scratch(memory, entries):
    user, today = next(USERS), datetime(2021, 1, 1, tzinfo=UTC)
    for entry in entries:
        memory._engine.writer.write(user, lambda w, entry=entry: w.commit(Batch(entries=w.numbered([entry]))))
    stored = memory.get_all(user, history=True, hidden=True, ref_date=today)
    scratch = [edge.fact(today) for edge in Derivation(user, CATALOGUE, entries).edges()]
    assert {fact.id: fact for fact in stored} == {fact.id: fact for fact in scratch}


@st.composite
def lives(draw):
    """A true series of homes, and a log of true things said about it, each as vague as its speaker liked."""
    homes = [name for name, _ in itertools.groupby(draw(st.lists(values, min_size=2, max_size=4)))]
    moves = [datetime(2010 + 2 * n, 1, 1, tzinfo=UTC) + timedelta(draw(st.integers(0, 364))) for n in range(len(homes))]
    delays = st.sampled_from([0, 1, 9, 40, 200, 900, 3000]).map(timedelta)
    vague = st.sampled_from(["day", "week", "month", "year"])
    told = []
    for home, came, left in zip(homes, moves, [*moves[1:], None], strict=True):
        start, end = Period.around(came, draw(vague)), left and Period.around(left, draw(vague))
        last_day = left - timedelta(1) if left else came + timedelta(3000)
        sayings = [
            (came + draw(delays), Claim(aspect=Aspect.BEGAN, start=start)),
            (min(came + draw(delays), last_day), Claim()),
            (max(last_day - draw(delays), came), Claim()),
            (min(came + draw(delays), last_day), Claim(start=start)),
        ]
        if left:
            sayings.append((left + draw(delays), Claim(aspect=Aspect.HELD, start=start, end=end)))
        chosen = draw(st.lists(st.sampled_from(sayings), min_size=1, max_size=3))
        if left and draw(st.booleans()):
            chosen.append((left + draw(delays), Claim(aspect=Aspect.ENDED, end=end)))
        told += [(day, claim.model_copy(update={**ONE_AT_A_TIME, "object": home})) for day, claim in chosen]
    entries = [
        Entry(id=f"f{seq}", seq=seq, observed_at=day + timedelta(hours=12, seconds=seq), recorded_at=day, claim=claim)
        for seq, (day, claim) in enumerate(draw(st.permutations(told)))
    ]
    return [home.name for home in homes], moves, entries


@given(lives())
def test_true_statements_give_the_true_story(life):
    homes, moves, entries = life
    edges = derive(entries)
    assert [edge.object for edge in edges] == homes
    assert [edge.end is None for edge in edges] == [False] * (len(homes) - 1) + [True]
    bounds = [*zip((edge.start for edge in edges), moves, strict=True)]
    bounds += zip((edge.end for edge in edges[:-1]), moves[1:], strict=True)
    for bound, truth in bounds:
        assert truth <= bound.latest
        assert bound.basis != "stated" or bound.said.start <= truth < bound.said.end
    for entry in entries:
        if entry.claim.aspect is Aspect.HOLDS:
            then = [edge.object for edge in edges if edge.overlaps(Period.around(entry.observed_at))]
            assert entry.claim.object.name in then
