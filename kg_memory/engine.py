"""The parts that every call shares. Models load on first use."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from typing import TYPE_CHECKING, Any, TypeVar

from kg_ingest import redaction
from kg_ingest.catalogue import Catalogue
from kg_ingest.extractor import Extractor
from kg_ingest.periods import TimeLike, parse_moment, parse_period
from kg_memory.arguments import checked_name, checked_user
from kg_memory.config import Config
from kg_memory.derive.edges import sentence_of
from kg_memory.derive.entities import OWNER_NAME
from kg_memory.echoes import Echoes
from kg_memory.records import Entry
from kg_memory.stores import open_store
from kg_memory.stores.protocol import Batch
from kg_memory.view import View
from kg_memory.writer import Overtaken, Writer, Writing

if TYPE_CHECKING:
    from kg_memory.llm.service import LanguageModel
    from kg_memory.recall.service import Recaller

T = TypeVar("T")


class Engine:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.catalogue = Catalogue.load(config.relations_file)
        self.store = open_store(config, self.catalogue)
        self.writer = Writer(self.store, self.catalogue)
        self.echoes = Echoes()
        self._parts: dict[str, Any] = {}
        self._loading = threading.RLock()

    @property
    def llm(self) -> LanguageModel | None:
        """Only naming a model turns one on. A key that sits in the environment does not."""
        if not self.config.llm_model:
            return None
        from kg_memory.llm.service import LanguageModel

        return self._part("llm", lambda: LanguageModel(self.config, self.catalogue))

    @property
    def extractor(self) -> Extractor:
        if self.llm:
            return self.llm
        from kg_ingest.english.extractor import EnglishExtractor

        config = self.config
        return self._part("extractor", lambda: EnglishExtractor(self.catalogue, config.spacy_model, config.cache_dir))

    @property
    def recaller(self) -> Recaller:
        from kg_memory.recall.service import Recaller

        return self._part("recaller", lambda: Recaller(self.config, self.store))

    def similarity(self, phrase: str, other: str) -> float:
        """The cosine of two short phrases, by the local model whichever embedder the store uses."""
        vector = self._part("phrase vectors", self._phrase_vectors)
        return float(vector(phrase) @ vector(other))

    def redact(self, text: str) -> str:
        return redaction.redact(text) if self.config.redact else text

    def paused(self, user_id: str) -> bool:
        return bool(self.store.reader(user_id).head().notes.get("paused"))

    def now(self, user_id: str) -> datetime:
        return datetime.now(self.config.zone(user_id))

    def view(
        self,
        user_id: str,
        ref_date: TimeLike | None = None,
        as_of: TimeLike | None = None,
        known_at: TimeLike | None = None,
        speaker: str | None = None,
    ) -> View:
        zone = self.config.zone(checked_user(user_id))
        return View(
            user_id,
            self.store.reader(user_id),
            self.catalogue,
            now=self.now(user_id) if ref_date is None else parse_moment(ref_date, "ref_date", zone, last=True),
            as_of=None if as_of is None else parse_period(as_of, "as_of", zone),
            known_at=None if known_at is None else parse_moment(known_at, "known_at", zone, last=True),
            speaker=None if speaker is None else checked_name(speaker, "speaker"),
        )

    def write(self, user_id: str, work: Callable[[Writing], T]) -> T:
        """One transaction. If it erased anything the search index goes too, even when the store raises afterwards."""
        writings: list[Writing] = []

        def attempt(writing: Writing) -> T:
            writings.append(writing)
            return work(writing)

        try:
            return self.writer.write(user_id, attempt)
        finally:
            if any(writing.erased for writing in writings):
                self.recaller.discard(user_id)

    def tally(self, user_id: str, note: str, amounts: Mapping[str, int]) -> None:
        """Add to a user's counts. It never brings back a user who has been erased."""

        def work(writing: Writing) -> None:
            if not writing.notes:
                raise Overtaken
            writing.count(note, amounts)
            writing.commit(Batch())

        if amounts:
            with suppress(Overtaken):
                self.write(user_id, work)

    def claim_vectors(self, entries: Iterable[Entry]) -> dict[str, bytes]:
        """A fact is found by the vector of the claim that gives it its id, up to any `~`."""
        sentences = {
            entry.id.partition("~")[0]: sentence_of(
                entry.claim, self.catalogue.entry(entry.claim.relation), entry.speaker or OWNER_NAME
            )
            for entry in entries
            if entry.claim
        }
        return self.recaller.encode_sentences(sentences)

    def close(self) -> None:
        for name in ("llm", "recaller"):
            if part := self._parts.get(name):
                part.close()
        self.store.close()

    def _phrase_vectors(self) -> Callable[[str], Any]:
        import numpy as np

        from kg_memory.recall.embedder import LocalEmbedder

        embedder = LocalEmbedder(self.config)

        @lru_cache(maxsize=2048)
        def vector(phrase: str) -> Any:
            found = np.asarray(embedder.embed([phrase]))[0]
            return found / np.linalg.norm(found)

        return vector

    def _part(self, name: str, make: Callable[[], T]) -> T:
        if name not in self._parts:
            with self._loading:
                if name not in self._parts:
                    self._parts[name] = make()
        part: T = self._parts[name]
        return part
