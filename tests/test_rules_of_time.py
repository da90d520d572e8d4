"""Worked cases for the rules of time. Claims are given as they are, so that no extractor stands in between."""

import itertools
from datetime import UTC, datetime

import pytest

from kg_ingest.catalogue import Catalogue
from kg_ingest.claims import Aspect, Claim, Mention
from kg_ingest.periods import parse_moment, parse_period
from kg_memory.derive.graph import Derivation
from kg_memory.records import Entry

BEGAN, ENDED, HELD, FORMER = Aspect.BEGAN, Aspect.ENDED, Aspect.HELD, Aspect.FORMER


def said(when, value, aspect=Aspect.HOLDS, relation="lives_in", **fields):
    for name in fields.keys() & {"start", "end", "during"}:
        fields[name] = parse_period(fields[name], name)
    for name in fields.keys() & {"replaces", "before", "after"}:
        fields[name] = Mention(name=fields[name])
    claim = Claim(relation=relation, object=value and Mention(name=value), aspect=aspect, **fields)
    return parse_moment(when, "when"), claim


def edges(*sayings):
    log = [
        Entry(id=f"f{n}", seq=n, observed_at=at, recorded_at=at, claim=claim) for n, (at, claim) in enumerate(sayings)
    ]
    return Derivation("u", Catalogue.load(), log).edges()


def story(*sayings, today="2030"):
    facts = [edge.fact(parse_moment(today, "today")) for edge in edges(*sayings)]
    return [f"{'not ' * fact.negated}{fact.object} {fact.status}: {fact.dates}" for fact in facts]


def true_in(period, *sayings):
    return [edge.object for edge in edges(*sayings) if edge.overlaps(parse_period(period, "as_of"))]


def day(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


LONDON = said("2024-01-14", "London")
TO_PARIS = said("2024-03-05", "Paris", BEGAN, start="2024-03-02")


class TestHalfOpenIntervals:
    def test_the_day_of_a_change_belongs_to_the_new_value(self):
        london, paris = edges(LONDON, TO_PARIS)
        assert (london.valid_to, paris.valid_from, paris.valid_to) == (day("2024-03-02"), day("2024-03-02"), None)
        assert true_in("2024-03-01", LONDON, TO_PARIS) == ["London"]
        assert true_in("2024-03-02", LONDON, TO_PARIS) == ["Paris"]

    def test_what_ended_at_an_unknown_time_is_not_open(self):
        [rome] = edges(said("2024-05-01", "Rome", FORMER))
        assert (rome.valid_from, rome.valid_to, rome.end.basis) == (None, day("2024-05-01"), "known_by")


class TestPrecisionAndBasis:
    def test_a_plain_statement_is_only_known_by_its_day(self):
        assert story(LONDON) == ["London current: by 2024-01-14"]

    @pytest.mark.parametrize("start", ["2019", "2019-03", "2019-03-14"])
    def test_a_date_prints_as_it_was_said(self, start):
        assert story(said("2024", "Rome", BEGAN, start=start)) == [f"Rome current: since {start}"]

    def test_a_last_day_is_inclusive(self):
        log = LONDON, said("2024-04-10", "London", ENDED, end="2024-03-31", last_day=True)
        assert story(*log) == ["London past: by 2024-01-14 until 2024-03-31"]
        assert (true_in("2024-03-31", *log), true_in("2024-04-01", *log)) == (["London"], [])

    def test_a_start_told_later_dates_the_same_fact(self):
        assert story(LONDON, said("2024-06-01", "London", BEGAN, start="2019")) == ["London current: since 2019"]

    def test_a_finer_date_wins_over_a_coarser(self):
        coarse, fine = said("2025", "Paris", BEGAN, start="2024"), said("2026", "Paris", BEGAN, start="2024-03")
        assert story(coarse, fine) == ["Paris current: since 2024-03"]
        assert story(said("2020", "London"), coarse, fine) == [
            "London past: by 2020-01-01 until 2024-03",
            "Paris current: since 2024-03",
        ]

    def test_a_finer_ending_wins_over_a_coarser(self):
        log = (
            said("2020", "London"),
            said("2025", "London", ENDED, end="2024"),
            said("2026", "London", ENDED, end="2024-03"),
        )
        assert story(*log) == ["London past: by 2020-01-01 until 2024-03"]


class TestCoarseDates:
    LOG = said("2024-03-10", "London"), said("2024-04-02", "Paris", BEGAN, start="2024-03")

    def test_a_range_is_narrowed_by_what_else_was_said(self):
        assert story(*self.LOG) == ["London past: by 2024-03-10 until 2024-03", "Paris current: since 2024-03"]
        assert true_in("2024-03-10", *self.LOG) == ["London"]

    def test_a_coarse_as_of_matches_all_that_overlaps_it(self):
        assert true_in("2024-03", *self.LOG) == true_in("2024", *self.LOG) == ["London", "Paris"]
        assert true_in("2024-04", *self.LOG) == ["Paris"]


class TestZones:
    @pytest.mark.parametrize("when", ["2025-05-02T00:30+10:00", "2025-05-02T23:30-08:00"])
    def test_the_day_of_saying_is_the_speakers_own(self, when):
        assert story(said(when, "Oskel")) == ["Oskel current: by 2025-05-02"]

    def test_a_traveller_whose_clock_runs_backwards_keeps_their_order(self):
        log = said("2025-05-02T08:00+10:00", "Sydney"), said("2025-05-01T20:00-08:00", "Vancouver")
        assert [(edge.object, edge.end is None) for edge in edges(*log)] == [("Sydney", False), ("Vancouver", True)]


class TestWhatCloses:
    def test_a_new_value_closes_its_own_timeline_only(self):
        log = LONDON, said("2024-01-15", "Harbex", relation="works_at"), TO_PARIS
        assert sorted(true_in("2025", *log)) == ["Harbex", "Paris"]

    def test_scopes_are_separate_timelines(self):
        log = [said("2024", value, scope=scope) for value, scope in [("Oslo", "summer"), ("Nice", "winter")]]
        assert sorted(true_in("2025", *log)) == ["Nice", "Oslo"]

    def test_also_closes_nothing(self):
        assert true_in("2025", LONDON, said("2024-02", "Paris", also=True)) == ["London", "Paris"]

    def test_many_values_close_only_by_an_ending_or_a_replacement(self):
        oboe, cello = said("2020", "oboe", relation="practises"), said("2021", "cello", relation="practises")
        assert sorted(true_in("2025", oboe, cello)) == ["cello", "oboe"]
        assert true_in("2025", oboe, cello, said("2022", "oboe", ENDED, "practises")) == ["cello"]
        assert true_in("2025", oboe, said("2021", "cello", BEGAN, "practises", replaces="oboe")) == ["cello"]

    def test_the_past_tense_does_not_close_what_holds(self):
        assert true_in("2025", LONDON, said("2024-06", "London", HELD, during="2022")) == ["London"]

    def test_a_denial_closes_what_holds_and_is_otherwise_a_fact(self):
        denial = said("2024-06-01", "London", Aspect.DENIED)
        assert story(LONDON, denial) == ["London past: by 2024-01-14, ended by 2024-06-01"]
        assert story(denial) == ["not London current: by 2024-06-01"]


class TestCorrections:
    def test_the_right_value_takes_the_dates_of_the_wrong_one(self):
        assert story(LONDON, TO_PARIS, said("2024-03-06", "Lyon", correction=True, replaces="Paris"))[:2] == [
            "London past: by 2024-01-14 until 2024-03-02",
            "Lyon current: since 2024-03-02",
        ]

    def test_what_a_retracted_fact_had_closed_opens_again(self):
        log = LONDON, TO_PARIS, said("2024-04", "Paris", Aspect.NEVER)
        assert [(edge.object, edge.state) for edge in edges(*log)] == [("London", "held"), ("Paris", "retracted")]
        assert true_in("2024-03", *log) == true_in("2025", *log) == ["London"]

    def test_a_corrected_date_moves_both_sides_of_the_change(self):
        assert story(LONDON, TO_PARIS, said("2024-04", "Paris", BEGAN, start="2024-02-20", correction=True)) == [
            "London past: by 2024-01-14 until 2024-02-20",
            "Paris current: since 2024-02-20",
        ]


class TestSayingItAgain:
    def test_a_repeat_confirms(self):
        [once], [twice] = edges(LONDON), edges(LONDON, said("2024-02", "London"))
        assert (twice.id, twice.start, twice.claim_ids) == (once.id, once.start, ("f0", "f1"))
        assert twice.confidence > once.confidence

    def test_a_return_is_a_new_fact(self):
        assert story(LONDON, TO_PARIS, said("2025-02", "London", BEGAN, start="2025-01")) == [
            "London past: by 2024-01-14 until 2024-03-02",
            "Paris past: from 2024-03-02 until 2025-01",
            "London current: since 2025-01",
        ]


class TestOrderWithoutDates:
    def test_the_order_is_kept_and_no_date_is_invented(self):
        log = LONDON, said("2024-02", "Oslo", HELD, before="London"), said("2024-03", "Rome", HELD, before="Oslo")
        rome, oslo, london = edges(*log)
        assert [(edge.object, edge.order) for edge in (rome, oslo, london)] == [("Rome", 0), ("Oslo", 1), ("London", 2)]
        assert (rome.start, oslo.start, rome.end.basis, oslo.end.basis) == (None, None, "known_by", "known_by")


class TestPlans:
    PLAN = said("2024-02-01", "Paris", BEGAN, start="2024-06", planned=True)

    @pytest.mark.parametrize(
        ("today", "statuses"),
        [("2024-05-31", "current planned"), ("2024-06-30", "current planned"), ("2024-07-01", "past unconfirmed")],
    )
    def test_a_plan_takes_effect_once_its_range_has_passed(self, today, statuses):
        assert [edge.status(day(today)) for edge in edges(LONDON, self.PLAN)] == statuses.split()

    def test_speaking_of_it_again_confirms_it(self):
        log = LONDON, self.PLAN, said("2024-06-20", "Paris")
        assert story(*log, today="2024-06-21")[1:] == ["Paris current: since 2024-06"]
        assert (edges(*log)[1].id, edges(*log)[1].first_said) == ("f1", day("2024-02-01"))

    def test_a_cancelled_plan_stays_on_record(self):
        london, paris = edges(LONDON, self.PLAN, said("2024-04", "Paris", Aspect.CANCELLED))
        assert (london.end, paris.state) == (None, "cancelled")

    def test_a_plan_lapses_when_the_old_value_outlives_it(self):
        assert true_in("2025", LONDON, self.PLAN, said("2024-09", "London")) == ["London"]

    def test_confirming_the_start_of_a_stay_leaves_its_end_ahead(self):
        stay = said("2024-02", "Rome", BEGAN, start="2024-03", end="2024-08", planned=True)
        assert story(stay, said("2024-04-02", "Rome"), today="2024-05") == ["Rome current: from 2024-03 until 2024-08"]

    @pytest.mark.parametrize("news", [said("2024-04", "Oslo", Aspect.CANCELLED), said("2024-09", "Oslo")])
    def test_an_ending_that_does_not_happen_leaves_the_fact(self, news):
        until_june = said("2024-02", "Oslo", start="2020", end="2024-06", planned=True)
        assert story(until_june, news) == ["Oslo current: since 2020"]


class TestOrderOfArrival:
    def test_backfill(self):
        moves = [said("2025", home, BEGAN, start=year) for home, year in [("A", "2018"), ("B", "2021"), ("C", "2024")]]
        for log in itertools.permutations(moves):
            assert story(*log) == [
                "A past: from 2018 until 2021",
                "B past: from 2021 until 2024",
                "C current: since 2024",
            ]

    def test_claims_of_one_instant_go_by_arrival(self):
        assert true_in("2025", said("2024", "Oslo"), said("2024", "Rome")) == ["Rome"]

    def test_an_ending_waits_for_its_beginning(self):
        ending, beginning = said("2024", "Rome", ENDED, end="2023"), said("2025", "Rome", BEGAN, start="2020")
        assert story(ending, beginning) == ["Rome past: from 2020 until 2023"]


def test_known_at_goes_by_when_it_was_said_not_when_it_was_recorded(memory):
    memory.add_fact("me", "lives_in", "Paris", user_id="u", valid_from="2024-03-02", observed_at="2024-06-01")
    memory.add_fact("me", "lives_in", "London", user_id="u", observed_at="2024-01-14")

    def homes(**when):
        return [fact.object for fact in memory.get_all("u", **when)]

    assert homes(known_at="2023") == []
    assert homes(as_of="2024-04", known_at="2024-05-31") == ["London"]
    assert homes(as_of="2024-04", known_at="2024-06-01") == homes(as_of="2024-04") == ["Paris"]


def test_an_id_follows_its_claim_when_a_fact_is_split(memory):
    def tell(home, year):
        return memory.add_fact("me", "lives_in", home, user_id="u", observed_at=year)

    [late] = tell("London", "2024").added
    assert [fact.id for fact in tell("London", "2018").revised] == [late.id]
    tell("Paris", "2021")
    assert [fact.object for fact in memory.get_all("u", history=True)] == ["London", "Paris", "London"]
    assert memory.get(late.id, "u").dates == "by 2024-01-01"
