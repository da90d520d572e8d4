"""What `stores/protocol.py` promises, on both stores."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import datetime, timedelta, timezone

import pytest

from kg_ingest.catalogue import Catalogue
from kg_memory import Config, StoreError
from kg_memory.records import Control
from kg_memory.results import Stats
from kg_memory.stores import open_store
from kg_memory.stores.protocol import Batch, Head

AWKWARD = ["team-7", "gehört zu", "`}) DETACH DELETE n //", "'\"; --\\", "家族 👩‍👧 \u202eשלום\n", "long " * 10_000]


def put(store, user="u", **writes):
    store.write(user, lambda tx: tx.apply(Batch(**writes)))


def ids(records):
    return [record.id for record in records]


def everything(reader):
    return [reader.episodes(), reader.entries(), reader.entities(), reader.edges(), reader.vectors()]


@pytest.fixture
def one_of_each(make):
    return {
        "episodes": [make.episode("e", session_id="s", state="pending")],
        "entries": [make.entry("c", episode_id="e")],
        "entities": [make.entity("me"), make.entity("oslo", words=("oslo",))],
        "edges": [make.edge("f", claim_ids=("c",))],
        "vectors": {"e": bytes(range(256))},
    }


def test_an_unknown_user_has_nothing(store):
    reader = store.reader("nobody")
    assert reader.head() == Head()
    assert not any(everything(reader))
    assert (reader.edge_of_claim("f"), reader.neighbours(["me"], 5), reader.dropped_edges(0)) == (None, [], [])
    assert (store.users(), store.stats(None), store.stats("nobody")) == ([], Stats(), Stats())


def test_records_come_back_whole_after_reopening(store, store_settings, one_of_each, make):
    said = datetime(2025, 5, 2, 0, 30, 0, 123456, timezone(timedelta(hours=10)))
    one_of_each["episodes"] = [make.episode("e", observed_at=said, metadata={"trip": {"legs": [1, "b", None, 2**70]}})]
    one_of_each["edges"] = [make.edge("f", start=make.bound(said.replace(year=100)), details=(("from", "Ana"),))]
    put(store, **one_of_each, notes={"seq": 3})
    store.close()
    with closing(open_store(Config(**store_settings), Catalogue.load())) as again:
        assert everything(again.reader("u")) == list(one_of_each.values())
        assert again.reader("u").episodes()[0].observed_at.utcoffset() == timedelta(hours=10)
        assert again.reader("u").head().notes == {"seq": 3}
        assert (again.location, again.cache_folder) == (store.location, store.cache_folder)


@pytest.mark.parametrize("text", AWKWARD, ids=range(len(AWKWARD)))
def test_any_text_can_be_a_name(store, make, text):
    episode, entity = make.episode(text, session_id=text, text=text), make.entity(text, words=(text,))
    edge = make.edge(text, text, text, text, claim_ids=(text + "!",))
    put(store, text, episodes=[episode], entities=[entity], edges=[edge])
    store.set_setting(text, text, text)
    reader = store.reader(text)
    assert store.users() == store.users(with_states=["done"]) == [text]
    assert reader.episodes(session_id=text) == reader.episodes(ids=[text]) == [episode]
    assert reader.entities(words=[text]) == [entity]
    assert (
        reader.edges(relations=[text]) == reader.neighbours([text], 1) == [reader.edge_of_claim(text + "!")] == [edge]
    )
    assert store.settings(text) == {text: text}
    assert store.reader(text + " ").head() == Head()


def test_users_who_share_ids_share_nothing(store, one_of_each):
    put(store, "a", **one_of_each)
    put(store, "A")
    other = store.reader("A")
    assert not any(everything(other))
    assert not any([other.episodes(session_id="s"), other.episodes(states=["pending"]), other.episodes(last=1)])
    assert not any([other.entities(words=["oslo"]), other.neighbours(["me"], 5), other.edge_of_claim("c")])
    assert not any([other.edges(relations=["lives_in"]), other.edges(timelines=["t-f"]), other.vectors(ids=["e"])])
    put(store, "A", **one_of_each)
    put(store, "A", drop_edges=["f"], drop_episodes=["e"], drop_entities=["oslo"])
    store.delete_user("A")
    assert everything(store.reader("a")) == list(one_of_each.values())
    assert ids([store.reader("a").edge_of_claim("c"), *store.reader("a").entities(words=["oslo"])]) == ["f", "oslo"]


def test_episode_filters(store, make):
    put(store, episodes=[make.episode("z", seq=1, session_id="s", state="failed"), make.episode("y", seq=2)])
    put(store, episodes=[make.episode("w", seq=4, session_id="s"), make.episode("x", seq=3, session_id="s")])
    read = store.reader("u").episodes
    assert ids(read()) == ["z", "y", "x", "w"]
    assert ids(read(ids=["w", "z", "z", "?"])) == ["z", "w"]
    assert ids(read(last=3)) == ["y", "x", "w"]
    assert ids(read(session_id="s", last=2)) == ids(read(since=1)) == ["x", "w"]
    assert ids(read(session_id="s", states=["failed"], last=1)) == ids(read(states=["failed", "pending"])) == ["z"]
    assert ids(read(ids=["y", "x"], session_id="s")) == ids(read(ids=["y", "x"], since=1)) == ["x"]
    assert read(ids=[]) == read(states=[]) == read(session_id="") == read(since=2) == []


def test_entry_vector_and_entity_filters(store, make):
    ana, bo = make.entity("ana", words=("ana", "sister")), make.entity("bo", words=("bo", "sister"))
    put(store, entries=[make.entry("b", seq=1)], vectors={"b": b"\0"}, entities=[bo])
    put(store, entries=[make.entry("a", seq=2)], vectors={"a": b""}, entities=[ana])
    reader = store.reader("u")
    assert ids(reader.entries()) == ["b", "a"]
    assert ids(reader.entries(since=1)) == ids(reader.entries(ids=["a"])) == ["a"]
    assert reader.vectors(since=1) == reader.vectors(ids=["a", "?"]) == {"a": b""}
    assert reader.entities() == reader.entities(words=["sister", "bo"]) == [ana, bo]
    assert reader.entities(words=["sister"], ids=["ana"]) == reader.entities(words=["sister"], since=1) == [ana]
    assert not any([reader.entries(ids=[]), reader.vectors(ids=[]), reader.entities(words=[]), reader.entities(ids=[])])


def test_edge_filters(store, make):
    put(store, edges=[make.edge("b", timeline="home", order=10), make.edge("c", "ana", timeline="other")])
    put(store, edges=[make.edge("d", "me", "likes", "ana"), make.edge("z", object_id="rome", timeline="home", order=9)])
    read = store.reader("u").edges
    assert ids(read()) == ["z", "b", "c", "d"]
    assert ids(read(timelines=["home"])) == ids(read(subject_ids=["me"], relations=["lives_in"])) == ["z", "b"]
    assert ids(read(subject_ids=["me"])) == ["z", "b", "d"]
    assert ids(read(object_ids=["oslo"])) == ids(read(ids=["c", "b"])) == ["b", "c"]
    assert ids(read(relations=["likes"])) == ids(read(object_ids=["oslo", "ana"], since=1)) == ["d"]
    assert ids(read(subject_ids=["ana"], object_ids=["oslo"], relations=["lives_in"])) == ["c"]
    for name in ("ids", "timelines", "subject_ids", "object_ids", "relations"):
        assert read(**{name: []}) == read(**{"subject_ids": ["me"], "relations": ["likes"], name: []}) == []


def test_neighbours_are_the_most_important_each_way_then_by_timeline(store, make):
    out = [make.edge(f"out{n}", object_id=f"o{n}", importance=n // 3 / 2) for n in reversed(range(9))]
    into = [make.edge(f"in{n}", f"s{n}", object_id="me", importance=n / 10) for n in range(5)]
    put(store, edges=out + into)
    reader = store.reader("u")
    assert sorted(ids(reader.neighbours(["me"], 2))) == ["in3", "in4", "out6", "out7"]
    assert sorted(ids(reader.neighbours(["me", "o6", "o0", "?"], 1))) == ["in4", "out0", "out6"]
    assert reader.neighbours([], 5) == reader.neighbours(["me"], 0) == []


def test_a_claim_leads_to_the_edge_of_its_id_before_one_that_holds_it(store, make):
    put(store, edges=[make.edge("a", claim_ids=("a", "b", "c")), make.edge("b", claim_ids=("b",))])
    assert ids(map(store.reader("u").edge_of_claim, "abc")) == ["a", "b", "a"]


def test_a_record_replaces_the_one_with_its_id(store, one_of_each, make):
    put(store, **one_of_each)
    new = {
        "episodes": [make.episode("e")],
        "entries": [make.entry("c", claim=None, control=Control(action="hide", targets=("x",)))],
        "entities": [make.entity("me"), make.entity("oslo", words=("christiania",))],
        "edges": [make.edge("f", "oslo", "likes", "me", claim_ids=("d",))],
        "vectors": {"e": b"new"},
    }
    put(store, **new)
    reader = store.reader("u")
    assert everything(reader) == list(new.values())
    assert not any([reader.episodes(session_id="s"), reader.entities(words=["oslo"]), reader.edge_of_claim("c")])
    assert reader.edges(subject_ids=["me"]) == reader.dropped_edges(0) == []
    assert store.stats("u") == Stats(users=1, episodes=1, entities=2, facts=1, open_facts=1)


def test_drops_come_first_and_dropped_edges_are_listed_until_written_again(store, one_of_each):
    drops = {"drop_episodes": ["e"], "drop_entries": ["c"], "drop_vectors": ["e"], "drop_edges": ["f"]}
    drops["drop_entities"] = ["me", "oslo"]
    put(store, **one_of_each)
    put(store, **drops)
    reader = store.reader("u")
    assert not any([*everything(reader), reader.edge_of_claim("c"), reader.entities(words=["oslo"])])
    assert (reader.dropped_edges(1), reader.dropped_edges(2)) == (["f"], [])
    put(store, **drops, **one_of_each)
    assert everything(reader) == list(one_of_each.values())
    assert reader.dropped_edges(0) == []


def test_every_write_raises_the_version_and_only_erasing_changes_the_epoch(store):
    head = store.reader("u").head
    put(store, notes={"a": [1]})
    epoch = head().epoch
    put(store)
    assert epoch and head() == Head(2, epoch, {"a": [1]})
    put(store, erases=True)
    assert (head().version, head().notes) == (3, {"a": [1]})
    assert head().epoch not in ("", epoch)


def test_a_transaction_sees_its_own_writes_and_nobody_else_does(store, one_of_each):
    put(store)

    def work(tx):
        tx.apply(Batch(**one_of_each, notes={"n": 1}, erases=True))
        assert everything(tx) == list(one_of_each.values())
        assert ids(tx.neighbours(["me"], 1)) == ["f"]
        assert not any(everything(store.reader("u")))
        assert store.reader("u").head().version == 1
        return tx.head()

    assert store.write("u", work) == store.reader("u").head()


def test_a_write_that_fails_leaves_nothing(store, one_of_each):
    def work(tx):
        tx.apply(Batch(**one_of_each))
        raise KeyError("the caller's own")

    with pytest.raises(KeyError, match="the caller's own"):
        store.write("u", work)
    assert store.stats(None) == Stats()


def test_deleting_a_user_leaves_nothing_and_starts_a_new_epoch(store, one_of_each):
    put(store, **one_of_each, drop_edges=["old"])
    reader, epoch = store.reader("u"), store.reader("u").head().epoch
    store.delete_user("u")
    store.delete_user("never seen")
    assert (reader.head(), store.users(), reader.dropped_edges(0)) == (Head(), [], [])
    assert not any(everything(reader))
    put(store)
    assert reader.head().epoch != epoch


def test_users_and_counts(store, one_of_each, make):
    put(store, "b", **one_of_each)
    episodes = [make.episode(state, state=state) for state in ("done", "failed", "erased")]
    edges = [make.edge("open"), make.edge("closed", end=make.bound()), make.edge("wrong", state="retracted")]
    put(store, "a", episodes=episodes, edges=edges)
    assert store.users() == store.users(with_states=["pending", "failed", "done"]) == ["a", "b"]
    assert (store.users(with_states=["pending"]), store.users(with_states=[])) == (["b"], [])
    assert store.stats("a") == Stats(users=1, episodes=2, failed=1, facts=3, open_facts=1)
    whole = Stats(users=2, episodes=3, claims=1, entities=2, facts=4, open_facts=2, pending=1, failed=1)
    assert store.stats(None) == whole


def test_settings(store):
    for space, key, value in [("s", "b", "1"), ("s", "a", ""), ("s", "b", "2"), ("t", "a", "3"), ("t", "a", None)]:
        store.set_setting(space, key, value)
    assert list(store.settings("s").items()) == [("a", ""), ("b", "2")]
    assert (store.get_setting("s", "a"), store.get_setting("t", "a"), store.settings("t")) == ("", None, {})


def test_a_closed_store_says_so(store):
    reader = store.reader("u")
    store.close()
    for call in (reader.head, store.users, lambda: put(store)):
        with pytest.raises(StoreError, match="closed"):
            call()


def test_writers_of_one_user_take_turns(store):
    def count(tx):
        tx.apply(Batch(notes={"count": tx.head().notes.get("count", 0) + 1}))
        return tx.head().version

    with ThreadPoolExecutor(6) as pool:
        versions = list(pool.map(lambda _: store.write("u", count), range(30)))
    assert sorted(versions) == list(range(1, 31))
    assert store.reader("u").head().notes == {"count": 30}


def test_writes_that_race_with_deleting_the_user_are_whole_or_gone(store, make):
    def step(n):
        return store.delete_user("u") if n % 3 == 1 else put(store, episodes=[make.episode(f"e{n}")])

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(step, range(60)))
    assert len(store.reader("u").episodes()) == store.reader("u").head().version


def test_all_of_a_version_is_readable_once_the_head_shows_it(store, make):
    size, done = 1000, threading.Event()

    def watch():
        reader, seen, counts = store.reader("u"), 0, []
        while not done.is_set():
            if (version := reader.head().version) > seen:
                counts.append(len(reader.vectors(since=version - 1)))
                seen = version
        return counts

    with ThreadPoolExecutor(1) as pool:
        watching = pool.submit(watch)
        try:
            for n in range(4):
                put(store, vectors={f"v{n}-{i}": b"v" for i in range(size)})
        finally:
            done.set()
    assert min(watching.result()) >= size


def test_a_read_never_sees_half_of_a_write(store, make):
    def rewrite(n):
        put(store, edges=[make.edge(f"f{i}", order=n) for i in range(100)])

    rewrite(0)
    reader, seen = store.reader("u"), set()
    with ThreadPoolExecutor(1) as pool:
        writing = pool.submit(lambda: [rewrite(n) for n in range(1, 25)])
        while not (seen and writing.done()):
            edges = reader.edges(subject_ids=["me"])
            seen.add((len(edges), len({edge.order for edge in edges})))
        writing.result()
    assert seen == {(100, 1)}
