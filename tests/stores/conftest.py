from contextlib import closing
from datetime import UTC, datetime

import pytest

from kg_ingest.catalogue import Catalogue
from kg_ingest.claims import Claim, Mention
from kg_memory import Config
from kg_memory.records import Bound, Edge, Entity, Entry, StoredEpisode
from kg_memory.stores import open_store

SAID = datetime(2026, 1, 14, 9, 30, tzinfo=UTC)


class Make:
    """Records with every field that a test does not care about filled in."""

    @staticmethod
    def episode(id_, **fields):
        return StoredEpisode(**{"id": id_, "role": "user", "text": f"Text of {id_}", "observed_at": SAID, **fields})

    @staticmethod
    def entry(id_, **fields):
        claim = Claim(relation="lives_in", object=Mention(name="Oslo"))
        return Entry(**{"id": id_, "observed_at": SAID, "recorded_at": SAID, "claim": claim, **fields})

    @staticmethod
    def entity(id_, **fields):
        return Entity(**{"id": id_, "name": id_.title(), **fields})

    @staticmethod
    def bound(at=SAID):
        return Bound(at=at, latest=at, effective=at, precision="day", basis="stated")

    @staticmethod
    def edge(id_, subject_id="me", relation="lives_in", object_id="oslo", **fields):
        ends = {"subject_id": subject_id, "subject": subject_id, "object_id": object_id, "object": object_id}
        words = {"text": f"Text of {id_}", "past_text": "", "first_said": SAID, "last_said": SAID}
        return Edge(**{"id": id_, "timeline": f"t-{id_}", "relation": relation, **ends, **words, **fields})


@pytest.fixture(scope="session")
def make():
    return Make


@pytest.fixture
def store(store_settings):
    with closing(open_store(Config(**store_settings), Catalogue.load())) as opened:
        yield opened
