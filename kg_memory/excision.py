"""A log without some of its claims, in which every other fact still stands as it did. Pure.

Claims lean on each other: "I moved to Paris" is all that closes London, and "the Volvo replaced it" takes its relation
from an earlier claim. What leant on a removed claim is restated so that it stands alone, in none of the removed words.
The result is checked. On a timeline whose other facts it would alter, the removed claims stay as blanks instead.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, product

from kg_ingest.claims import SPEAKER, Aspect, Claim, Mention
from kg_ingest.periods import Period
from kg_ingest.words import key
from kg_memory.derive.assertions import POSITIVE, Assertion
from kg_memory.derive.resolve import NAMED
from kg_memory.log import Log, blank_name, entry_ids, is_blank
from kg_memory.records import Control, Edge, Entry, make_id
from kg_memory.traces import Phrase, Trace


def without(
    log: Log, stored: Mapping[str, Entry], doomed: set[str], traces: Sequence[Trace], episode_id: str | None
) -> list[Entry]:
    """The entries that are left. `doomed` holds claim ids as edges have them; all of `episode_id` goes too."""
    said: dict[str, list[Assertion]] = defaultdict(list)
    for assertion in log.assertions():
        said[assertion.entry.id].append(assertion)
    edges = log.edges()
    survivors = [edge for edge in edges if not all(_is_doomed(id_, doomed) for id_ in edge.claim_ids)]
    lost = [edge for edge in edges if all(_is_doomed(id_, doomed) for id_ in edge.claim_ids)]
    # A struck stay has kept its value's name only because another stay showed it.
    values = {(edge.timeline, edge.object_id) for edge in lost}
    struck = [edge for edge in log.struck_edges() if (edge.timeline, edge.object_id) in values]
    lost, doomed = lost + struck, doomed.union(*(edge.claim_ids for edge in struck))
    stored = {id_: entry for id_, entry in stored.items() if not _strikes(entry, doomed)}
    scrubber = _Scrubber(log, lost, survivors, traces)
    left = _restating(log, stored, doomed, said, survivors, scrubber)

    # A fact that loses only some of its tellings may rightly lose dates, and its neighbours with it.
    free = {edge.timeline for edge in survivors if any(_is_doomed(id_, doomed) for id_ in edge.claim_ids)}
    # So may those that a rejected proposal would have closed.
    proposed = {id_ for id_, entry in stored.items() if entry.awaiting}
    free |= {edge.timeline for edge in lost if proposed & entry_ids(edge.claim_ids)}
    fixed = [edge for edge in survivors if edge.timeline not in free]
    for timeline in sorted({edge.timeline for edge in lost} & {edge.timeline for edge in fixed}):
        facts = [edge for edge in fixed if edge.timeline == timeline]
        blanks = _Blanks(log, timeline, stored, said, lost, scrubber)
        left = _least_altered(log, facts, chain([left], blanks.versions(left)))

    standing = {edge.timeline for edge in survivors}
    for timeline, assertions in log.timelines.items():
        for a in assertions if timeline not in standing else ():
            if _names_a_blank(a.claim) and len(said[a.entry.id]) == 1:  # it places nothing any more
                left.pop(a.entry.id, None)
    _keep_hidden(left, survivors)
    return [
        entry.model_copy(update={"episode_id": None}) if episode_id and entry.episode_id == episode_id else entry
        for entry in left.values()
    ]


def _restating(
    log: Log,
    stored: Mapping[str, Entry],
    doomed: set[str],
    said: Mapping[str, Sequence[Assertion]],
    survivors: Sequence[Edge],
    scrubber: _Scrubber,
) -> dict[str, Entry]:
    by_claim = {id_: edge for edge in survivors for id_ in edge.claim_ids}
    left: dict[str, Entry] = {}
    for entry in stored.values():
        own = said.get(entry.id, [])
        if entry.claim is None:
            left[entry.id] = entry
        elif entry.id in doomed:
            # "I moved from Leeds to York" may be all that is known of Leeds.
            others = [a for a in own if a.id not in doomed and a.id in by_claim]
            left |= {a.id: _restated(log, entry, a, by_claim[a.id]) for a in others}
        elif any(a.id in doomed for a in own):
            main = next(a for a in own if a.id == entry.id)
            left[entry.id] = scrubber.entry(_restated(log, entry, main, by_claim.get(main.id)), own)
        elif own or not scrubber.names_what_is_lost(entry):
            left[entry.id] = scrubber.entry(entry, own)

    now = {(a.id, a.relation, a.scope) for a in log.with_entries(left.values()).assertions()}
    for id_, own in said.items():
        for a in own:
            if a.id == id_ and id_ in left and (id_, a.relation, a.scope) not in now:
                left[id_] = scrubber.entry(_restated(log, left[id_], a, by_claim.get(id_)), own)
    _keep_closed(log, stored, left, survivors, doomed)
    if any(entry.awaiting for entry in stored.values()):  # until those are approved, other claims do the closing
        current = log.with_entries(entry for entry in stored.values() if not entry.awaiting)
        _keep_closed(current, stored, left, current.edges(), doomed)
    return left


def _least_altered(log: Log, facts: Sequence[Edge], versions: Iterable[dict[str, Entry]]) -> dict[str, Entry]:
    """The first version of the log that gives one timeline's `facts` as they were, or else the closest."""
    wanted, tried = Counter(map(_outline, facts)), []
    for version in versions:
        after = log.with_entries(version.values())
        timelines = {facts[0].timeline} | after.holding(id_ for fact in facts for id_ in fact.claim_ids)
        found = Counter(map(_outline, after.edges(timelines)))
        if found == wanted:
            return version
        tried.append(((wanted - found).total() + (found - wanted).total(), version))
    return min(tried, key=lambda each: each[0])[1]


def _outline(edge: Edge) -> tuple[object, ...]:
    return edge.id, edge.object, edge.state, edge.negated, edge.valid_from, edge.valid_to


def _strikes(entry: Entry, claim_ids: set[str]) -> bool:
    return bool(entry.control and entry.control.action == "strike" and claim_ids.intersection(entry.control.targets))


def _names_a_blank(claim: Claim) -> bool:
    return bool(claim.object and is_blank(claim.object.text))


def _is_doomed(claim_id: str, doomed: set[str]) -> bool:
    return claim_id in doomed or ("~c" in claim_id and claim_id.partition("~c")[0] in doomed)


def _restated(log: Log, entry: Entry, assertion: Assertion, edge: Edge | None) -> Entry:
    """One assertion as a claim that needs no other. It keeps the assertion's id, so the fact keeps its own."""
    assert entry.claim
    main, told = assertion.id == entry.id, entry.claim
    subject = told.subject if (told.subject.speaker or told.subject.text) and not told.target else None
    update = {
        "subject": subject or _mention(log, assertion.subject),
        "object": (told.object if main else None) or (assertion.object and _mention(log, assertion.object)),
        **{name: getattr(assertion, name) for name in ("relation", "scope", "aspect", "start", "end", "during")},
        **{name: getattr(assertion.claim, name) for name in ("wording", "kind", "importance")},
        **{"guessed": False, "target": "", "replaces": None, "correction": not main and assertion.correction},
    }
    if not main:
        update |= {"details": (), "cues": (), "label": edge.label if edge else "", "before": None, "after": None}
        update |= {"instead": False, "span": told.span and (told.span[0], told.span[0])}
    elif assertion.correction and assertion.aspect in POSITIVE and not assertion.start and edge:
        update |= _inherited(edge)
    speaker = None if assertion.subject == log.owner_id else entry.speaker
    return entry.model_copy(update={"id": assertion.id, "claim": told.model_copy(update=update), "speaker": speaker})


def _inherited(edge: Edge) -> dict[str, object]:
    """The dates that a value had taken over from the one that it corrected."""
    end = edge.end.said if edge.end and edge.end.basis == "stated" and not edge.succeeded else None
    if edge.start is None:
        return {"aspect": Aspect.HELD, "end": end} if edge.end else {}
    start = {"start": edge.start.said} if edge.start.basis == "stated" else {"during": Period.around(edge.start.at)}
    return {"aspect": Aspect.BEGAN, "end": end, **start}


def _mention(log: Log, entity_id: str) -> Mention:
    if entity_id == log.owner_id:
        return SPEAKER
    [entity] = log.entities([entity_id])
    if entity.named:
        return Mention(name=entity.name, type=entity.type, whole=True)
    for assertion in log.assertions():
        for id_, mention in ((assertion.object, assertion.claim.object), (assertion.subject, assertion.claim.subject)):
            if id_ == entity_id and assertion.id == assertion.entry.id and mention and mention.noun:
                return mention.model_copy(update={"definite": True})
    return Mention(noun=entity.name, type=entity.type)


def _keep_closed(
    log: Log, stored: Mapping[str, Entry], left: dict[str, Entry], survivors: Sequence[Edge], doomed: set[str]
) -> None:
    """Give each fact that a removed claim had closed an ending of its own, which says nothing but when."""
    for edge in survivors:
        closer = stored.get(edge.closed_by or "")
        anchor = next((id_ for id_ in edge.claim_ids if id_ not in doomed and "~c" not in id_), None)
        if not (closer and closer.claim and anchor and edge.end) or closer.id in left or closer.awaiting:
            continue
        if any(id_ in left and id_.startswith(f"{closer.id}~") for id_ in edge.claim_ids):
            continue
        if edge.state == "held":
            stated = edge.end.said if edge.end.basis == "stated" else None
            last_day = closer.claim.last_day and not edge.succeeded
            claim = Claim(aspect=Aspect.ENDED, end=stated, planned=edge.end.planned, last_day=last_day)
        else:
            retracted = edge.state == "retracted"
            claim = Claim(aspect=Aspect.NEVER if retracted else Aspect.CANCELLED, correction=retracted)
        told = next(entry for id_ in sorted(entry_ids([anchor])) if (entry := left.get(id_)))
        if (told.observed_at, told.seq) < (closer.observed_at, closer.seq):
            claim = claim.model_copy(update={"target": anchor})
        elif edge.negated:
            continue
        else:  # the past was told later, and a claim can only point back
            line = {"subject": _mention(log, edge.subject_id), "relation": edge.relation, "scope": edge.scope}
            claim = claim.model_copy(update={**line, "object": _mention(log, edge.object_id)})
        id_ = make_id("f", closer.id, edge.id)
        update = {"id": id_, "claim": claim, "episode_id": None, "speaker": None, "extractor": ""}
        left[id_] = closer.model_copy(update=update)


def _keep_hidden(left: dict[str, Entry], survivors: Sequence[Edge]) -> None:
    """A hidden fact stays hidden when the message that it was hidden by is forgotten."""
    for edge in (edge for edge in survivors if edge.hidden):
        for entry in list(left.values()):
            if entry.control and entry.control.action == "hide" and set(entry.control.targets) & set(edge.claim_ids):
                targets = tuple(dict.fromkeys([*entry.control.targets, *edge.claim_ids]))
                left[entry.id] = entry.model_copy(
                    update={"control": entry.control.model_copy(update={"targets": targets})}
                )


@dataclass
class _Blanks:
    """One timeline's claims as they were said, with a blank for each lost value, so that the rest keep their places."""

    log: Log
    timeline: str
    stored: Mapping[str, Entry]
    said: Mapping[str, Sequence[Assertion]]
    lost: Sequence[Edge]
    scrubber: _Scrubber

    def versions(self, left: Mapping[str, Entry]) -> Iterator[dict[str, Entry]]:
        """`left` with this timeline in blanks. Those that keep less of the lost facts come first."""
        told = {a.entry.id for a in self.log.timelines[self.timeline]}
        edges = self.log.edges([self.timeline])
        restated = {a.id for id_ in told for a in self.said[id_]} | {make_id("f", e.closed_by, e.id) for e in edges}
        others = {id_: entry for id_, entry in left.items() if id_ not in restated or id_ in self.stored}
        lost = [edge for edge in self.lost if edge.timeline == self.timeline]
        values = {edge.object_id: edge for edge in lost}
        # Where the same value held at another time too, "before Leeds" may mean either stay.
        only = {id_: e for id_, e in values.items() if all(o in lost for o in edges if o.object_id == id_)}
        by_claim = {id_: edge for edge in lost for id_ in edge.claim_ids}
        endings = {edge.id: self._ending(edge) for edge in lost if edge.end is None and not edge.negated}
        for dated, linked in product((False, True), [only] if only == values else [only, values]):
            version = others | {id_: self._entry(self.stored[id_], by_claim, by_claim, linked, dated) for id_ in told}
            yield version | {entry.id: entry for entry in endings.values()}
        if shown := [edge for edge in lost if edge.object_id not in only]:  # another fact has the name, so it may stay
            blanked = {id_: edge for id_, edge in by_claim.items() if edge not in shown}
            version = others | {id_: self._entry(self.stored[id_], by_claim, blanked, only, True) for id_ in told}
            added = [*map(self._strike, shown), *(endings[e.id] for e in lost if e.id in endings and e not in shown)]
            yield version | {entry.id: entry for entry in added}

    def _entry(
        self, entry: Entry, doomed: Container[str], blanked: Mapping[str, Edge], linked: Mapping[str, Edge], dated: bool
    ) -> Entry:
        """`blanked` gives the lost fact by a claim's id, and `linked` by the id of the value that a link names."""
        claim, own = entry.claim, self.said[entry.id]
        assert claim
        main = next(a for a in own if a.id == entry.id)
        replaced = [blanked[a.id] for a in own if a is not main and a.id in blanked]
        replaced += [e for e in linked.values() if claim.replaces and key(claim.replaces.text) == key(e.object)]
        named = {
            "object": blanked.get(main.id),
            "replaces": next(iter(replaced), None),
            "before": linked.get(main.before or ""),
            "after": linked.get(main.after or ""),
        }
        claim = claim.model_copy(update={n: _blank(edge) for n, edge in named.items() if edge and getattr(claim, n)})
        if main.id not in doomed:
            return self.scrubber.entry(entry.model_copy(update={"claim": claim}), own)
        update: dict[str, object] = {"label": "", "details": (), "cues": (), "wording": main.claim.wording}
        update |= {"span": claim.span and (claim.span[0], claim.span[0])}
        update |= {"relation": main.relation, "scope": main.scope, "guessed": False} if main.id in blanked else {}
        update |= {} if dated else {"start": None, "end": None, "during": None}
        entry = entry.model_copy(update={"claim": claim.model_copy(update=update), "extractor": ""})
        tells_more = any(a.id not in doomed for a in own)
        return self.scrubber.entry(entry if tells_more else entry.model_copy(update={"episode_id": None}), own)

    def _strike(self, edge: Edge) -> Entry:
        last = self.log.timelines[self.timeline][-1].entry.tombstone()
        control = Control(action="strike", targets=edge.claim_ids)
        return last.model_copy(update={"id": make_id("c", edge.id, "strike"), "control": control})

    def _ending(self, edge: Edge) -> Entry:
        """A blank that still held would be taken for "my job" or "here" in later messages."""
        last = self.log.timelines[self.timeline][-1].entry
        claim = Claim(
            subject=_mention(self.log, edge.subject_id),
            relation=edge.relation,
            scope=edge.scope,
            object=_blank(edge),
            aspect=Aspect.ENDED,
        )
        update = {"claim": claim, "seq": last.seq + 1, "episode_id": None, "speaker": None, "extractor": ""}
        return last.model_copy(update={**update, "id": make_id("f", edge.id, "blank"), "awaiting": False})


def _blank(edge: Edge) -> Mention:
    return Mention(name=blank_name(edge.id), type=edge.object_type, whole=True)


class _Scrubber:
    """Takes the words of the lost facts out of the claims that stay."""

    def __init__(self, log: Log, lost: Sequence[Edge], survivors: Sequence[Edge], traces: Sequence[Trace]) -> None:
        self._phrases = [Phrase(name) for trace in traces for name in trace.names]
        self._told = {entry.id for trace in traces for entry in trace.entries}
        self._edges = {id_: edge for edge in survivors for id_ in edge.claim_ids}
        self._values = {(edge.subject_id, edge.relation, key(edge.object)) for edge in survivors}
        self._lines = {(edge.subject_id, edge.relation) for edge in lost}
        self._links = {(edge.relation, edge.object_id) for edge in lost} - {
            (e.relation, e.object_id) for e in survivors
        }
        self._sessions = {(e.session_id, e.session_id or e.observed_at.date()) for t in traces for e in t.entries}

    def names_what_is_lost(self, entry: Entry) -> bool:
        """For a claim that gives no fact of its own, such as "she is called Mira"."""
        assert entry.claim
        if entry.claim.relation == NAMED:
            return entry.id in self._told
        return any(m and self._holds(m.text) for m in (entry.claim.subject, entry.claim.object, entry.claim.replaces))

    def entry(self, entry: Entry, own: Sequence[Assertion]) -> Entry:
        claim = entry.claim
        assert claim
        update: dict[str, object] = {}
        near = (entry.session_id, entry.session_id or entry.observed_at.date()) in self._sessions
        if near or any((a.subject, a.relation) in self._lines for a in own):
            links = {name: getattr(claim, name) for name in ("replaces", "near", "before", "after")}
            for name, link in links.items():
                standing = link and any((a.subject, a.relation, key(link.text)) in self._values for a in own)
                if link and self._holds(link.text) and not standing:
                    update |= {name: None, **self._dates(entry.id, claim, name)}
            update["details"] = tuple(pair for pair in claim.details if not self._holds(" ".join(pair)))
            update["cues"] = tuple(cue for cue in claim.cues if not self._holds(cue))
        for a in (a for a in own if a.id == entry.id):
            for name, mention, id_ in (("subject", claim.subject, a.subject), ("object", claim.object, a.object)):
                if (
                    mention
                    and mention.name
                    and mention.owner
                    and ((mention.link, id_) in self._links or (near and self._holds(mention.owner.text)))
                ):
                    update[name] = Mention(name=mention.name, type=mention.type)  # "my sister Ana" is now just Ana
        scrubbed = claim.model_copy(update=update)
        return entry if scrubbed == claim else entry.model_copy(update={"claim": scrubbed})

    def _dates(self, id_: str, claim: Claim, link: str) -> dict[str, Period | None]:
        """A fact that was placed only as "before Paris" keeps the date that it had from there."""
        edge = self._edges.get(id_)
        side, bound = ("end", edge and edge.end) if link == "before" else ("start", edge and edge.start)
        shared = link in ("before", "after") and bound and bound.basis == "stated" and not getattr(claim, side)
        return {side: bound.said} if shared and bound else {}

    def _holds(self, text: str) -> bool:
        return any(phrase.find(text) for phrase in self._phrases)
