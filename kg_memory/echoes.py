"""Mask a secret where another turn repeats it, in the same call or a later one."""

from __future__ import annotations

from collections import deque
from dataclasses import replace

from kg_ingest import redaction
from kg_memory.intake import Intake
from kg_memory.records import make_id
from kg_memory.stores.protocol import Reader

_REMEMBERED = 1000  # calls that held a secret, over all users


class Echoes:
    """Recent secrets are kept in this process's memory and nowhere else: even the hash of a PIN gives it away."""

    def __init__(self) -> None:
        self._recent: deque[tuple[str, str | None, set[str]]] = deque(maxlen=_REMEMBERED)

    def masked(self, user_id: str, reader: Reader, intake: Intake) -> Intake:
        if not intake.episodes:
            return intake
        first = intake.episodes[0]
        earlier = {
            s
            for user, session, said in self._recent.copy()
            if (user, session) == (user_id, first.session_id)
            for s in said
        }
        if intake.secrets:
            self._recent.append((user_id, first.session_id, set(intake.secrets)))
        stored = reader.episodes(session_id=first.session_id, last=1) if redaction.may_follow(first.text) else []
        previous, result = "".join(episode.text for episode in stored), replace(intake, episodes=[], places={})
        own, all_known = redaction.Known(intake.secrets), redaction.Known(intake.secrets | earlier)
        for episode in intake.episodes:
            assistant, place = episode.role == "assistant", intake.places[episode.id]
            text = (all_known if assistant or redaction.may_follow(episode.text) else own).mask(episode.text)
            text = previous = redaction.after(previous, text, assistant=assistant)
            id_ = episode.id
            if text != episode.text and id_ in intake.bases and not reader.episodes(ids=[id_]):
                id_ = make_id("e", *intake.bases[id_], text)  # the old id could be used to check a guess
            metadata = redaction.redact_fields(episode.metadata, own) if intake.secrets else episode.metadata
            result.episodes.append(episode.model_copy(update={"id": id_, "text": text, "metadata": metadata}))
            result.places[id_] = place
        return result

    def forget_user(self, user_id: str) -> None:
        for user, _, said in self._recent.copy():
            if user == user_id:
                said.clear()
