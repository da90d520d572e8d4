import json

import pytest

from kg_ingest.readers import formats
from kg_ingest.readers.sources import open_sources


@pytest.fixture
def write(tmp_path):
    """Saves text, bytes or a JSON value under a name, and gives the path."""

    def save(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        content = content if isinstance(content, str | bytes) else json.dumps(content)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def read(write):
    """What the readers find in such a file, of one type."""

    def items(name, content, kind, *, order=None, encoding="utf-8"):
        with open_sources(write(name, content), encoding) as (sources, _):
            return [item for source in sources for item in formats.read(source, order) if isinstance(item, kind)]

    return items
