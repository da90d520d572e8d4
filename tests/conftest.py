import os

import pytest
from hypothesis import settings

from kg_memory import Memory

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _no_settings_from_outside(monkeypatch):
    for name in list(os.environ):
        if name.startswith("KG_MEMORY_") and not name.startswith(("KG_MEMORY_TEST_", "KG_MEMORY_CACHE_DIR")):
            monkeypatch.delenv(name)


@pytest.fixture(params=["sqlite"])
def store_settings(request, tmp_path):
    """Settings for an empty store, once for each back end."""
    return {"db_path": tmp_path / "memory.db"}


@pytest.fixture
def memory(store_settings):
    """An empty memory, once for each back end."""
    with Memory(**store_settings) as opened:
        yield opened


@pytest.fixture
def embedded(tmp_path):
    """An empty memory, for tests in which the back end plays no part."""
    with Memory(db_path=tmp_path / "embedded.db") as opened:
        yield opened
