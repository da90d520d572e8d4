"""Relations that a user defines in a file."""

import re
from pathlib import Path

import pytest

from kg_ingest.catalogue import Catalogue
from kg_memory import InvalidInputError, Memory

MENTORS = '[mentors]\ntype = "person"\nvalues = "one"\nphrasings = ["mentors", "is the mentor of"]\nnouns = ["mentee"]'


@pytest.fixture
def written(tmp_path):
    def write(text, encoding="utf-8"):
        path = tmp_path / "relations.toml"
        path.write_bytes(text.encode(encoding))
        return path

    return write


@pytest.fixture
def opened(written, tmp_path):
    return lambda text: Memory(db_path=tmp_path / "own.db", relations_file=written(text))


def tell(memory, *messages):
    for month, message in enumerate(messages, 1):
        memory.add(message, user_id="u", observed_at=f"2025-{month:02}-01")


def facts(memory):
    return sorted((fact.relation, fact.object, fact.status) for fact in memory.get_all("u", history=True))


def test_a_relation_of_ones_own_has_a_timeline_and_answers(store_settings, written):
    with Memory(**store_settings, relations_file=written(MENTORS)) as memory:
        tell(memory, "I mentor Priya.", "I am the mentor of Tomas now.")
        assert [fact.text for fact in memory.get_all("u")] == ["User mentors Tomas."]
        assert memory.ask("Who do I mentor?", user_id="u").values == ["Tomas"]
        assert memory.ask("Who is my mentee?", user_id="u").values == ["Tomas"]
        assert memory.ask("Who did I mentor before Tomas?", user_id="u").values == ["Priya"]


@pytest.mark.parametrize(
    ("message", "status"),
    [
        ("I mentor Priya.", "current"),
        ("i mentor priya", "current"),
        ("I'm mentoring Priya.", "current"),
        ("I started mentoring Priya in March.", "current"),
        ("I'm the mentor of Priya.", "current"),
        ("My mentee is Priya.", "current"),
        ("Ana mentors Priya.", "current"),
        ("I used to mentor Priya.", "past"),
        ("I mentored Priya from 2019 to 2021.", "past"),
        ("I stopped mentoring Priya.", "past"),
    ],
)
def test_tense_and_aspect_need_no_phrasing_of_their_own(opened, message, status):
    with opened(MENTORS) as memory:
        tell(memory, message)
        assert facts(memory) == [("mentors", "Priya", status)]


@pytest.mark.parametrize(
    ("phrasing", "message", "value", "question"),
    [
        ("is certified in", "I am certified in Kubernetes.", "Kubernetes", "What am I certified in?"),
        ("is coached by", "I am coached by Priya.", "Priya", "Who am I coached by?"),
        ("is responsible for", "I'm responsible for billing.", "billing", "What am I responsible for?"),
        ("is on call for", "I'm on call for Atlas.", "Atlas", "What am I on call for?"),
        ("has a licence for", "I have a licence for forklifts.", "forklifts", "What do I have a licence for?"),
        ("is fostering", "I foster Biscuit.", "Biscuit", "Who do I foster?"),
        ("manages", "I manage Priya.", "Priya", "Who do I manage?"),
        ("plays", "I play Hamlet.", "Hamlet", "Who do I play?"),
        ("co-chairs", "I co-chair Sigma.", "Sigma", "What do I co-chair?"),
        ("proctors", "I proctor Algebra.", "Algebra", "What do I proctor?"),
    ],
)
def test_a_phrasing_may_be_written_as_it_is_said(opened, phrasing, message, value, question):
    with opened(f'[mine]\nphrasings = "{phrasing}"') as memory:
        tell(memory, message)
        assert facts(memory) == [("mine", value, "current")]
        assert memory.ask(question, user_id="u").values == [value]


def test_begins_and_ends_open_and_close_a_fact(opened):
    with opened('[sponsors]\nphrasings = "sponsors"\nbegins = "signs up"\nends = "cuts ties with"') as memory:
        tell(memory, "I sponsor Harbex.", "I signed up Fernwick.", "I cut ties with Harbex.")
        assert facts(memory) == [("sponsors", "Fernwick", "current"), ("sponsors", "Harbex", "past")]


def test_an_ending_needs_no_object(opened):
    with opened('[on_call]\nphrasings = "is on call for"\nends = "is off call"') as memory:
        tell(memory, "I'm on call for Atlas.", "I am off call.")
        assert ("on_call", "Atlas", "past") in facts(memory)


def test_an_inverse_relation_keeps_its_timeline_on_the_object(opened):
    with opened('[maintained_by]\ninverse = true\nvalues = "one"\nphrasings = "maintains"') as memory:
        tell(memory, "Ana maintains Atlas.", "Ben maintains Atlas now.")
        assert [fact.text for fact in memory.get_all("u")] == ["Atlas is maintained by Ben."]


def test_a_noun_alone_makes_a_relation(opened):
    with opened('[home_port]\nvalues = "one"\nnouns = "home port"') as memory:
        tell(memory, "My home port is Falmouth.", "My home port is Brest now.")
        assert [fact.text for fact in memory.get_all("u")] == ["User's home port is Brest."]
        assert memory.ask("What was my home port before Brest?", user_id="u").values == ["Falmouth"]


def test_add_fact_takes_any_of_the_phrasings(opened):
    with opened(MENTORS) as memory:
        assert memory.add_fact("me", "is the mentor of", "Priya", user_id="u").added[0].relation == "mentors"


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + MENTORS,
        MENTORS.replace("\n", "\r\n"),
        MENTORS.replace('"one"', '"One"').replace("person", "Person").replace("[mentors]", "[Mentors]"),
        MENTORS.replace('["mentee"]', '"Mentee"').replace("nouns", "Nouns"),
        MENTORS.replace('["mentors", "is the mentor of"]', '"mentors, is the mentor of"'),
        MENTORS.replace('["mentors", "is the mentor of"]', '[" mentor ", "be mentor of", ""]'),
        MENTORS + '\nwording = "mentors"',
    ],
)
def test_a_file_as_people_type_it_equals_a_clean_one(written, text):
    assert Catalogue.load(written(text))["mentors"] == Catalogue.load(written(MENTORS))["mentors"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[mentors]\nvalues = one", "line 2"),
        ('[mentors]\nvalues = "single"', "[mentors] values: Input should be 'one' or 'many'"),
        ('[mentors]\nphrasing = ["mentors"]', "Did you mean phrasings?"),
        ("[relations.mentors]", "The fields are values,"),
        ("[mentors]\nphrasings = 3", "[mentors] phrasings: must be text"),
        ('[mentors]\nphrasings = ["I mentor"]', "must start with its verb"),
        ('[mentors]\nphrasings = ["mentors {object}"]', "leave out subject and object"),
        ('[mentors]\nphrasings = ["my mentor is"]', 'nouns = ["mentor"]'),
        ('[mentors]\nphrasings = ["?"]', "must start with its verb"),
        ("[mentors]\nimportance = 5", "[mentors] importance"),
        ("[mentors]\nwording = []", "the present and the past"),
        ('phrasings = ["mentors"]', "Start each relation with [its_name]"),
        ('["2nd job"]', "must start with a letter"),
        ("[co-chairs]\n[co_chairs]", "[co_chairs] is there twice"),
    ],
)
def test_a_mistake_is_named_before_a_store_is_made(opened, tmp_path, text, message):
    with pytest.raises(InvalidInputError, match=re.escape(message)) as raised:
        opened(text)
    assert "relations.toml" in str(raised.value)
    assert not (tmp_path / "own.db").exists()


def test_a_file_that_is_missing_or_not_utf8_is_named(written, tmp_path):
    for path in (tmp_path / "absent.toml", written(MENTORS, "utf-16")):
        with pytest.raises(InvalidInputError, match=f"{path.name} as UTF-8"):
            Memory(db_path=tmp_path / "own.db", relations_file=path)


def test_extending_a_built_in_relation_keeps_what_it_had(opened):
    with opened('[lives_in]\nphrasings = "is berthed in"') as memory:
        tell(memory, "I live in Leeds.", "I am berthed in Falmouth.")
        assert facts(memory) == [("lives_in", "Falmouth", "current"), ("lives_in", "Leeds", "past")]
        assert memory.ask("Where do I live?", user_id="u").text.startswith("You live in Falmouth")


def test_a_changed_file_takes_effect_at_the_next_write_or_rebuild(store_settings, written):
    with Memory(**store_settings) as memory:
        tell(memory, "I work at Harbex.", "I work at Fernwick.")
    with Memory(**store_settings, relations_file=written('[works_at]\nvalues = "many"')) as memory:
        assert memory.check("u")
        memory.rebuild()
        assert facts(memory) == [("works_at", "Fernwick", "current"), ("works_at", "Harbex", "current")]
    with Memory(**store_settings) as memory:
        memory.add("I like jazz.", user_id="u")
        assert ("works_at", "Harbex", "past") in facts(memory)
        assert memory.check("u") == []


def test_a_new_relation_reaches_old_messages_and_its_facts_outlive_it(store_settings, written):
    with Memory(**store_settings) as memory:
        tell(memory, "I mentor Priya.", "I mentor Tomas.")
    with Memory(**store_settings, relations_file=written(MENTORS)) as memory:
        memory.rebuild(extract=True)
        assert facts(memory) == [("mentors", "Priya", "past"), ("mentors", "Tomas", "current")]
    with Memory(**store_settings) as memory:
        memory.rebuild()
        assert facts(memory) == [("mentors", "Priya", "current"), ("mentors", "Tomas", "current")]
        assert memory.check("u") == []


def test_a_relation_of_ones_own_is_an_edge_type_in_neo4j(neo4j_settings, cypher, written):
    with Memory(**neo4j_settings, relations_file=written(MENTORS)) as memory:
        tell(memory, "I mentor Priya.")
    assert cypher("MATCH ()-[:MENTORS]->(mentee) RETURN mentee.name AS name") == [{"name": "Priya"}]


@pytest.mark.parametrize("spelling", ["lives in", "LIVES_IN", "lives-in", "livesIn", "lives_in.", "ｌｉｖｅｓ ｉｎ"])
def test_a_relation_is_known_however_its_name_is_spaced(spelling):
    assert Catalogue.load().canonical(spelling) == "lives_in"


def test_the_manual_lists_the_built_in_relations_and_its_example_works(opened):
    page = (Path(__file__).parents[2] / "docs" / "relations.md").read_text(encoding="utf-8")
    listed = {}
    for row in page.partition("## Built-in relations")[2].splitlines():
        for values, cell in zip(("one", "many"), row.split("|")[2:4], strict=False):
            listed |= dict.fromkeys(re.findall(r"`(\w+)`", cell), values)
    assert listed == {name: relation.values for name, relation in Catalogue.load().items()}
    with opened(re.search(r"```toml\n(.*?)```", page, re.S)[1]) as memory:
        tell(memory, "I mentor Priya.", "My mentee is Tomas now.", "I am berthed in Falmouth.")
        assert memory.ask("Who did I mentor before Tomas?", user_id="u").values == ["Priya"]
        assert memory.ask("Where do I live?", user_id="u").values == ["Falmouth"]


@pytest.mark.parametrize("typed", ['= "person."', '= "\uff50erson"', '=\u00a0"person"'])
def test_a_stray_full_stop_or_look_alike_character_changes_nothing(written, typed):
    assert Catalogue.load(written(MENTORS.replace('= "person"', typed)))["mentors"].type == "person"
