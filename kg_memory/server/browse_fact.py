"""What the page shows of one fact: the words that it came from, and those that closed it."""

from __future__ import annotations

from datetime import date

from pydantic import BaseModel

from kg_memory.errors import NotFoundError
from kg_memory.records import Entry, StoredEpisode
from kg_memory.server.browse_scene import Link, link
from kg_memory.view import View

_QUOTES = 5  # the first telling, and the latest ones
_CONTEXT = 160  # characters on either side of the words that matter


class Quote(BaseModel):
    """A message, cut around the words that gave a claim. A claim that was made by a call has no words."""

    said: date
    speaker: str | None = None
    before: str = ""
    words: str = ""
    after: str = ""


class Dossier(BaseModel):
    link: Link
    tellings: int
    quotes: list[Quote]
    closed_by: Quote | None
    successor: Link | None


def dossier(view: View, fact_id: str) -> Dossier:
    edge = view.graph.edge_of_claim(fact_id)
    if edge is None:
        raise NotFoundError(f"This user has no fact {fact_id!r}.")
    entries = view.reader.entries(ids=[*edge.claim_ids, *filter(None, [edge.closed_by])])
    closing = next((entry for entry in entries if entry.id == edge.closed_by), None)
    tellings = {entry.episode_id or entry.id: entry for entry in entries if entry is not closing}
    told = sorted(tellings.values(), key=lambda entry: entry.observed_at)
    quoted = told[:1] + told[1:][1 - _QUOTES :]
    sources = [entry.episode_id for entry in (*quoted, closing) if entry and entry.episode_id]
    episodes = {episode.id: episode for episode in view.reader.episodes(ids=sources)}
    successor = view.graph.edge_of_claim(edge.closed_by) if edge.closed_by else None
    if successor and (successor.id == edge.id or successor.hidden):
        successor = None
    return Dossier(
        link=link(view, edge),
        tellings=len(told),
        quotes=[_quote(entry, episodes.get(entry.episode_id or "")) for entry in quoted],
        closed_by=_quote(closing, episodes.get(closing.episode_id or "")) if closing else None,
        successor=link(view, successor) if successor else None,
    )


def _quote(entry: Entry, episode: StoredEpisode | None) -> Quote:
    said = entry.observed_at.date()
    if episode is None:
        return Quote(said=said)
    start, end = entry.claim.span if entry.claim and entry.claim.span else (0, 0)
    # Masks move the offsets, so the words are looked up in the masked text. Hidden words are then not found.
    text, words = episode.public().text, episode.text[start:end]
    at = (text.find(words) if episode.masks else start) if words else -1
    before, words, after = (text[:at], words, text[at + len(words) :]) if at >= 0 else ("", "", text)
    return Quote(
        said=said,
        speaker=episode.speaker,
        before=before if len(before) <= _CONTEXT else "…" + before[-_CONTEXT:],
        words=words,
        after=after if len(after) <= _CONTEXT else after[:_CONTEXT] + "…",
    )
