"""Write, as JSON, what the rules make of each example's words. The labeller is trained with these beside the text."""

import json
import sys
from datetime import UTC, datetime
from pathlib import Path

from kg_ingest.catalogue import Catalogue
from kg_ingest.english.discourse import Discourse
from kg_ingest.english.extractor import EnglishExtractor
from kg_ingest.english.learned.hints import hints
from labels import parse

SAID = datetime(2026, 1, 15, tzinfo=UTC)

if __name__ == "__main__":
    catalogue, found = Catalogue.load(), {}
    extractor = EnglishExtractor(catalogue)
    for path in sorted(Path(sys.argv[1]).glob("*messages*.txt")):
        for example in map(parse, path.read_text(encoding="utf-8").splitlines()):
            passage, claims = extractor.by_rules(example.text, SAID, Discourse())
            found[example.text] = hints(passage, claims, catalogue)
    json.dump(found, sys.stdout)
