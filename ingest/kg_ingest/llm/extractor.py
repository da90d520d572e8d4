"""A session's way to its claims through a language model: one call a piece, and every quote checked."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from kg_ingest.catalogue import Catalogue
from kg_ingest.extractor import Extraction, Turn
from kg_ingest.llm import transcript
from kg_ingest.llm.client import Client, TooLongError
from kg_ingest.llm.reading import UnusableError, claims_of
from kg_ingest.llm.schema import Findings, prompt
from kg_ingest.llm.transcript import Part

MAX_SUMMARY = 1000  # characters for each piece


class ModelExtractor:
    def __init__(self, catalogue: Catalogue, client: Client, *, summaries: bool = True) -> None:
        self.version = f"llm-1/{client.model}"
        self._catalogue, self._client, self._summaries = catalogue, client, summaries
        self._prompt = prompt(catalogue, summaries)

    def extract(self, turns: Sequence[Turn], context: Sequence[Turn] = ()) -> Extraction:
        result, usage, summaries = Extraction(), Counter[str](), []
        earlier = [Part(-1, turn, turn.text) for turn in context]
        # With no user's words there is nothing to claim, and no task to sum up.
        for whole in transcript.pieces(turns) if any(turn.role == "user" for turn in turns) else ():
            for piece, findings in self._read(earlier, whole, usage):
                self._take(findings, piece, result)
                summaries.append(findings.summary[:MAX_SUMMARY].replace("\0", " "))
            earlier = [*earlier, *whole][-transcript.CONTEXT_PARTS :]
        if self._summaries and len(turns) > 1:  # one message is its own summary
            result.summary = " ".join(" ".join(summaries).split())
        result.usage = dict(usage)
        return result

    def _read(
        self, earlier: list[Part], piece: list[Part], usage: Counter[str]
    ) -> Iterator[tuple[list[Part], Findings]]:
        """A piece that proves too long is halved, because the same request would fail on every retry."""
        try:
            yield piece, self._client.structured(self._prompt, transcript.written(earlier, piece), Findings, usage)
        except TooLongError:
            if len(piece) == 1:
                raise
            first, second = piece[: len(piece) // 2], piece[len(piece) // 2 :]
            yield from self._read(earlier, first, usage)
            yield from self._read([*earlier, *first], second, usage)

    def _take(self, findings: Findings, piece: list[Part], result: Extraction) -> None:
        for said in findings.claims:
            found = transcript.locate(said.quote, piece, said.turn)
            part = found[0] if found else piece[min(max(said.turn, 1), len(piece)) - 1]
            try:
                if found is None:
                    raise UnusableError("its quote is in no user's message")
                claims = claims_of(said, self._catalogue, part.turn.observed_at, found[1])
            except UnusableError as error:
                result.dropped.append((part.place, f"a claim of the model was dropped: {error}"))
                continue
            kept = result.claims.setdefault(part.place, [])
            kept += [claim for claim in claims if claim not in kept]
        for quote in findings.forget:
            if found := transcript.locate(quote, piece):
                part, (start, end) = found
                result.forget_requests.append((part.place, part.turn.text[start:end]))
