import pytest

from kg_memory import InvalidInputError
from kg_memory.mem0 import Memory


def test_mem0s_loop_runs_unchanged(store_settings):
    with Memory(**store_settings) as memory:
        mine = {"user_id": "u"}
        assert memory.search("Where do I live?", filters=mine) == {"results": []}
        [added] = memory.add("I live in London.", user_id="u", metadata={"app": "a"})["results"]
        assert (added["memory"], added["event"]) == ("User lives in London.", "ADD")
        memory.add("I live in Rome.", user_id="other")
        moved = memory.add([{"role": "user", "content": "I moved to Paris."}], user_id="u", metadata={"app": "b"})
        assert [result["event"] for result in moved["results"]] == ["ADD", "UPDATE"]

        found = memory.search("Do I live in London?", filters=mine)["results"]
        assert "Paris" in found[0]["memory"] and "Rome" not in str(found)
        assert {"id", "memory", "hash", "score", "metadata", "created_at", "updated_at", "user_id"} <= found[0].keys()
        assert "outdated" in next(r["memory"] for r in found if r["memory"].startswith("I live in London"))
        assert len(memory.search("home", filters=mine, top_k=1)["results"]) == 1

        [held] = memory.get_all(filters=mine)["results"]
        assert held["metadata"] == {"app": "b"} and memory.get(held["id"], user_id="u") == held
        assert memory.get(held["id"], user_id="other") is None
        assert memory.delete_all(user_id="u") == {"message": "Memories deleted successfully!"}
        assert memory.get_all(filters=mine) == {"results": []} != memory.get_all(user_id="other")


def test_filters_updates_and_deletes(tmp_path):
    with Memory.from_config({"db_path": tmp_path / "m.db"}) as memory:
        [welsh] = memory.add("I speak Welsh.", user_id="u", agent_id="music")["results"]
        [home] = memory.add("I live in Oslo.", user_id="u", run_id="r")["results"]
        scoped = {"user_id": "u", "agent_id": "music"}
        assert [(r["id"], r["agent_id"]) for r in memory.get_all(filters=scoped)["results"]] == [(welsh["id"], "music")]
        assert "Oslo" not in str(memory.search("Where do I live?", filters=scoped))
        memory.update(home["id"], "I live in Rome.", user_id="u")
        memory.delete(welsh["id"], user_id="u")
        [left] = memory.get_all(user_id="u")["results"]
        assert "Rome" in left["memory"]
        for filters in ({}, {"user_id": "*"}, {"user_id": "u", "OR": []}, {"user_id": "u", "n": {"gte": 1}}):
            with pytest.raises(InvalidInputError):
                memory.search("home", filters=filters)
    with pytest.raises(InvalidInputError, match="vector_store"):
        Memory.from_config({"vector_store": {"provider": "qdrant"}})
