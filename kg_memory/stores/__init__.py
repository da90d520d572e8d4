"""One narrow protocol and its two implementations. No rule of time lives here."""

from __future__ import annotations

from pathlib import Path

from platformdirs import user_data_path

from kg_ingest.catalogue import Catalogue
from kg_memory.config import Config
from kg_memory.stores.protocol import Store


def embedded_path(config: Config) -> Path:
    return config.db_path or user_data_path("kg_memory") / "memory.db"


def open_store(config: Config, catalogue: Catalogue) -> Store:
    if config.neo4j_uri is not None:
        from kg_memory.stores.neo4j import Neo4jStore

        return Neo4jStore(config, catalogue)
    from kg_memory.stores.sqlite import SQLiteStore

    return SQLiteStore(embedded_path(config))
