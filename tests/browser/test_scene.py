"""What the server sends the page agrees with what the library answers."""

from datetime import UTC, date, datetime, timedelta

import pytest

from kg_memory.cli.demo_decade import tell_decade
from kg_memory.server.browse_scene import scene
from kg_memory.server.browse_time import phases


def look_on(found, day):
    return [phase.look for phase in found if phase.since is None or phase.since <= day][-1]


def test_the_slider_agrees_with_as_of_on_every_day_near_a_change(embedded):
    tell_decade(embedded, "ana", datetime(2026, 6, 1, tzinfo=UTC))
    embedded.add("I worked at Harbex until 2014. I never lived in Bristol.", user_id="ana", observed_at="2026-03-01")
    view = embedded._engine.view("ana", ref_date="2026-06-01")
    drawn = {edge.id: phases(edge, view.now) for edge in view.graph.edges()}
    turns = {phase.since for found in drawn.values() for phase in found[1:]}
    days = {turn + timedelta(days=step) for turn in turns for step in (-1, 0)}
    days |= {date(2012, 1, 1) + timedelta(days=step) for step in range(0, 6500, 47)}
    for day in days - {date(2026, 6, 1)}:
        facts = embedded.get_all("ana", as_of=day, ref_date="2026-06-01")
        wanted = {fact.id for fact in facts if fact.status != "planned"}
        assert {id_ for id_, found in drawn.items() if look_on(found, day) == "open"} == wanted, day


@pytest.mark.parametrize("today", ["2026-02-08", "2040-12-31"])
def test_the_story_ends_just_before_any_today_with_its_plan_ahead(embedded, today):
    now = datetime.fromisoformat(today).replace(tzinfo=UTC)
    tell_decade(embedded, "ana", now)
    assert timedelta(0) <= now - embedded.episodes("ana")[-1].observed_at <= timedelta(days=366)
    homes = embedded.get_all("ana", subject="me", relation="lives_in", history=True, ref_date=now)
    assert [(fact.object, fact.status) for fact in homes[-2:]] == [("Copenhagen", "current"), ("Lisbon", "planned")]


def test_one_long_history_does_not_crowd_out_the_present(embedded, tmp_path):
    rows = ["subject,relation,object,valid_from", "me,likes,tea,1900"]
    rows += [f"me,works_at,Firm {year},{year}" for year in range(1900, 2020)]
    (tmp_path / "facts.csv").write_text("\n".join(rows))
    embedded.import_file(tmp_path / "facts.csv", user_id="ana")
    drawn = scene(embedded._engine.view("ana"), 121, centre=None, opened=[], relations=[], pinned=[], limit=6)
    assert {link.object for link in drawn.links} == {"tea", "Firm 2019", "Firm 2018", "Firm 2017"}
    assert [node.name for node in drawn.nodes if node.more] == ["User"]
