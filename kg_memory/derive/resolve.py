"""Claims to assertions, read against what the same user had said before them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from difflib import SequenceMatcher

from kg_ingest.catalogue import Catalogue, Relation
from kg_ingest.claims import SOMEONE, Aspect, Claim, Mention
from kg_ingest.words import key, stems
from kg_memory.derive.assertions import POSITIVE, PRESENT, UNDOING, Assertion
from kg_memory.derive.entities import Node, Registry
from kg_memory.derive.told import Line, Told, line_of
from kg_memory.records import Entry

NAMED = "named"
DATED = ("due_on", "scheduled_for")
_STEPS = frozenset({"opening", "start", "start date", "move", "date", "moving day", "delivery", "trip"})
_OCCASIONS = frozenset({"launch", "release", "deadline", "operation", "surgery", "appointment", "event", "exam"})
_PLANS = {
    "move": "lives_in",
    "relocation": "lives_in",
    "trip": "visit",
    "visit": "visit",
    "holiday": "visit",
    "offer": "works_at",
}
_OPPOSITES = {"likes": "dislikes", "dislikes": "likes"}


class Resolver:
    """Takes one user's claims in the order in which they were said."""

    def __init__(self, user_id: str, catalogue: Catalogue, owner_names: list[str], merges: Mapping[str, str]) -> None:
        self._catalogue = catalogue
        self.told = Told(catalogue)
        self.registry = Registry(user_id, owner_names, merges, self.told.is_live)

    def resolve(self, entry: Entry) -> list[Assertion]:
        assert entry.claim
        found = list(self._interpret(entry, entry.claim, self.registry.speaker(entry.speaker)))
        # What the claim chiefly says comes last, after the endings that make room for it, and takes the claim's id.
        ids = [f"{entry.id}~{n}" for n in range(1, len(found))] + [entry.id]
        found = [replace(assertion, id=id_) for assertion, id_ in zip(found, ids, strict=False)]
        for assertion in found:
            self.told.note(assertion)
        return found

    def _interpret(self, entry: Entry, claim: Claim, speaker: Node) -> Iterator[Assertion]:
        if claim.target:
            yield from self._pinned(entry, claim, speaker)
            return
        if claim.subject == SOMEONE:
            if (person := self._someone(claim, speaker)) is None:
                return
            claim = claim.model_copy(update={"subject": person})
        anyone = not claim.subject.speaker and not claim.subject.text
        vague = claim.guessed or not claim.relation
        if vague and claim.relation in DATED and (moved := self._rescheduled(entry, claim, speaker)):
            yield moved
            return
        if anyone and claim.relation == "attribute" and not claim.scope and not claim.correction:
            if claim.object and (last := self.told.in_same_unit(speaker.id, claim.object.text, self.registry.nodes)):
                yield self._on(last, entry, claim, self._object(claim, speaker))
            return
        subject = None if anyone else self.registry.resolve(claim.subject, speaker)
        if subject and claim.relation == "favourite" and not (claim.scope or claim.also or claim.replaces):
            same = [
                old for old in reversed(self.told.recent) if (old.subject, old.relation) == (subject.id, "favourite")
            ]
            claim = claim.model_copy(update={"scope": same[0].scope}) if same else claim
        if subject and claim.scope and claim.relation in ("attribute", "has_contact"):
            claim = claim.model_copy(update={"scope": self.told.full_scope(subject.id, claim)})
        if claim.relation == NAMED and claim.object and subject and not claim.subject.speaker:
            self.registry.name(subject, claim.object.text)
        elif claim.correction and (claim.start or claim.end) and self._is_only_a_date(claim, subject):
            yield from self._redated(entry, claim)
        elif (
            claim.aspect is Aspect.CANCELLED
            and claim.object is None
            and (plan := self.told.last_plan(speaker.id, claim.relation))
        ):
            yield self._on(plan, entry, claim, plan.object)
        elif claim.aspect in UNDOING and claim.object and (known := self._undone(claim, subject, speaker)):
            for link in known:
                called_off = link.relation in DATED and claim.aspect is Aspect.CANCELLED
                said = claim.model_copy(update={"aspect": Aspect.ENDED}) if called_off else claim
                yield self._on(link, entry, said, link.object)
        elif claim.object and (old := self._replaced(claim, subject, speaker)):
            yield from self._replacement(entry, claim, speaker, old)
        elif (
            claim.object and vague and claim.aspect in POSITIVE and (known := self._told_again(claim, subject, speaker))
        ):
            yield self._on(known[0], entry, claim, known[0].object)
        elif claim.object and (old := self._predecessor(claim, subject, speaker)):
            yield from self._replacement(entry, claim.model_copy(update={"guessed": True}), speaker, old)
        elif subject and claim.relation:
            yield from self._plain(entry, claim, speaker, subject)

    def _someone(self, claim: Claim, speaker: Node) -> Mention | None:
        """The one other person of whom a fact with this relation is known."""
        nodes = self.registry.nodes
        known = {
            nodes[old.subject]: old.claim.subject
            for old in self.told.recent
            if old.relation == claim.relation and old.subject != speaker.id and old.claim.subject.text
        }
        return next(iter(known.values())) if len(known) == 1 else None

    def _plain(self, entry: Entry, claim: Claim, speaker: Node, subject: Node) -> Iterator[Assertion]:
        line = subject.id, claim.relation, claim.scope
        if claim.kind == "episodic" and claim.aspect is Aspect.ENDED:  # it ended nothing known, so it only happened
            claim = claim.model_copy(update={"aspect": Aspect.BEGAN, "start": claim.end, "end": None})
        assertion = self._assertion(entry, claim, line, self._only_one(claim, line) or self._object(claim, speaker))
        if (
            claim.relation == "works_at" and claim.aspect is Aspect.ENDED
        ):  # whoever leaves a firm is no longer its contact
            contact = self.told.live.get((assertion.object or "", "has_contact", "contact"), {}).get(subject.id)
            yield from [self._on(contact, entry, claim, subject.id)] if contact else []
        if claim.relation in _OPPOSITES and claim.aspect in PRESENT and assertion.object:  # a taste has turned
            opposite = self.told.live.get((subject.id, _OPPOSITES[claim.relation], ""), {}).get(assertion.object)
            yield from [self._ending(self._on(opposite, entry, claim, None), assertion.object)] if opposite else []
        before, after = (
            self._neighbour(mention, line, speaker) if mention else None for mention in (claim.before, claim.after)
        )
        assertion = replace(assertion, before=before, after=after)
        if claim.replaces and not claim.correction:  # "from London", where London is news
            old = self.registry.resolve(claim.replaces, speaker).id
            if claim.planned:  # it holds meanwhile, and goes on if the plan is dropped
                yield replace(assertion, object=old, aspect=Aspect.HOLDS, start=None, planned=False)
            yield self._ending(replace(assertion, claim=claim.model_copy(update={"details": (), "cues": ()})), old)
            assertion = replace(assertion, after=old)
        if claim.inferred and (last := self.told.links[assertion.object or ""].get(line)):
            # "My old van" after it was sold does not bring it back, and "my wife" does not undo a plan to marry.
            if assertion.object not in self.told.live[line] or last.planned or claim.aspect is Aspect.FORMER:
                return
        if claim.object is None and claim.aspect in POSITIVE and self.told.live[line]:  # "I moved here in May"
            assertion = replace(assertion, object=next(reversed(self.told.live[line])))
        if self._catalogue.entry(claim.relation).independent and not claim.scope and claim.object is None:
            yield from (replace(assertion, object=value) for value in self.told.live[line] if claim.aspect in UNDOING)
            if claim.aspect not in (Aspect.DENIED, Aspect.NEVER):
                return
        if assertion.object or claim.aspect in UNDOING:
            yield assertion

    def _pinned(self, entry: Entry, claim: Claim, speaker: Node) -> Iterator[Assertion]:
        if (target := self.told.by_id.get(claim.target.partition("~c")[0])) is None:
            return
        if claim.object is None:
            lifts = target.aspect in (Aspect.DENIED, Aspect.NEVER) and claim.aspect in UNDOING
            yield replace(self._on(target, entry, claim, target.object), lifts=lifts)
        else:
            yield from self._replacement(entry, claim, speaker, target)

    def _replacement(self, entry: Entry, claim: Claim, speaker: Node, old: Assertion) -> Iterator[Assertion]:
        """The new value takes the old one's place, on its timeline unless the claim is sure of another."""
        assert claim.object
        mention, was = claim.object, self.registry.nodes.get(old.object or "")
        if was and not mention.type:
            mention = mention.model_copy(update={"type": was.type})
        if was and was.type == mention.type == "date" and len(was.name) == len("06-18"):
            mention = mention.model_copy(update={"name": mention.name[-5:]})
        if (
            was
            and not mention.noun
            and was.type in ("person", "pet")
            and (earlier := old.claim.object)
            and earlier.link
        ):
            mention = earlier.model_copy(update={"name": mention.name, "definite": False})
        value = self._object(claim.model_copy(update={"object": mention}), speaker)
        new = self._on(old, entry, claim, value)
        if (
            claim.relation
            and not claim.guessed
            and (claim.relation != old.relation or claim.scope not in ("", old.scope))
        ):
            subject = self.registry.resolve(claim.subject, speaker).id
            new = self._assertion(entry, claim, (subject, claim.relation, claim.scope), value)
        if value != old.object and old.object:
            gone = self._on(old, entry, claim, old.object)
            if claim.correction:
                yield replace(gone, aspect=Aspect.NEVER, replaces=value, start=None, end=None, planned=False)
            else:
                yield self._ending(gone, old.object)
                new = replace(new, after=old.object, also=old.also)
        yield new

    def _told_again(self, claim: Claim, subject: Node | None, speaker: Node) -> list[Assertion]:
        """The facts that a claim with a guessed relation may repeat. An event says nothing of what lasts."""
        known = self._known(claim, subject, speaker)
        same = [link for link in known if link.relation == claim.relation]
        lasting = [link for link in known if link.claim.kind != "episodic" and not self._entry(link).permanent]
        return same or (known if not claim.relation or claim.kind == "episodic" else lasting)

    def _undone(self, claim: Claim, subject: Node | None, speaker: Node) -> list[Assertion]:
        """The facts that an ending, a denial or a cancellation is about."""
        known = self._known(claim, subject, speaker)
        if claim.aspect is Aspect.CANCELLED and (plans := [link for link in known if link.planned]):
            return plans + self._dates_of(claim, speaker)
        if claim.aspect is Aspect.CANCELLED and not known and claim.object and claim.object.noun in _PLANS:
            if plan := self.told.last_plan(speaker.id, _PLANS[claim.object.noun]):  # "the move is off"
                return [plan]
        if (claim.aspect is Aspect.CANCELLED or subject is None) and not known:
            return self._dates_of(claim, speaker)
        if claim.guessed or not claim.relation:
            known = [link for link in known if link.claim.kind != "episodic" or link.planned]
            known = [link for link in known if claim.aspect is Aspect.NEVER or not self._entry(link).permanent]
            exact = [link for link in known if link.relation == claim.relation]
            lasting = [link for link in known if link.relation not in ("likes", "dislikes")]
            known = (exact or lasting or known) if subject else known
        return [link for link in known if link.object in self.told.live[line_of(link)]] or known[:1]

    def _dates_of(self, claim: Claim, speaker: Node) -> list[Assertion]:
        """The dates that are set for what the claim's object names."""
        assert claim.object
        for node in self.registry.find(claim.object, speaker):
            if found := [
                date for relation in DATED for date in self.told.live.get((node.id, relation, ""), {}).values()
            ]:
                return found
        return []

    def _known(
        self, claim: Claim, subject: Node | None, speaker: Node, mention: Mention | None = None
    ) -> list[Assertion]:
        """The facts, latest first, that have what the claim mentions as their object."""
        mention = mention or claim.object
        assert mention
        sure = claim.relation and not claim.guessed
        if not sure and mention.type in ("place", "organization"):  # the type came with the guess
            mention = mention.model_copy(update={"type": ""})
        for node in self.registry.find(mention, speaker):
            links = [
                link
                for link in self.told.links[node.id].values()
                if (subject is None or link.subject == subject.id)
                and (not sure or (link.relation == claim.relation and claim.scope in ("", link.scope)))
            ]
            if links:
                return sorted(links, key=lambda link: (link.claim.kind != "episodic", link.turn), reverse=True)
        return []

    def _replaced(self, claim: Claim, subject: Node | None, speaker: Node) -> Assertion | None:
        """The fact whose place the claim's object takes."""
        assert claim.object
        if claim.replaces:
            found = self._known(claim, subject, speaker, claim.replaces)
            if not found and (claim.guessed or claim.correction):
                found = self._known(claim.model_copy(update={"guessed": True}), None, speaker, claim.replaces)
            if claim.relation and not claim.correction:  # to leave a birthplace is not to be born elsewhere
                found = [old for old in found if old.relation == claim.relation or not self._entry(old).permanent]
            return found[0] if found else None
        if not claim.correction or claim.aspect not in POSITIVE:
            return None
        if subject and claim.relation and not claim.guessed:
            live = self.told.live[subject.id, claim.relation, claim.scope]
            if self._catalogue.entry(claim.relation).one_at_a_time(claim.scope) or len(live) == 1:
                return next(reversed(live.values()), None)
            return None
        cues = {word for cue in claim.cues for word in stems(cue)}
        told = [
            (old, self.registry.nodes[old.object])
            for old in reversed(self.told.recent)
            if old.aspect in POSITIVE and old.object
        ]
        right = claim.object
        alike = [
            (old, was)
            for old, was in told
            if was.type == right.type or (not right.type and was.named and was.type not in ("date", "amount"))
        ]
        # The user has said that something was wrong, so here a look-alike spelling does point to it.
        spelt = [old for old, was in alike if SequenceMatcher(None, key(was.name), key(right.text)).ratio() > 0.7]
        return next(
            iter(spelt or [old for old, _ in alike if cues & self._words(old)] or [old for old, _ in alike]), None
        )

    def _predecessor(self, claim: Claim, subject: Node | None, speaker: Node) -> Assertion | None:
        """The lasting fact about what was named just before: "Aviva put the price up, so I switched to Admiral"."""
        if claim.near is None:
            return None
        if not claim.near.text:
            live = self.told.live[subject.id, claim.relation, claim.scope] if subject else {}
            return next(iter(live.values())) if len(live) == 1 else None
        found = self._known(claim.model_copy(update={"guessed": True}), subject, speaker, claim.near)
        found = [old for old in found if old.claim.kind == "semantic" and not self._entry(old).permanent]
        return next((old for old in found if old.relation not in ("likes", "dislikes")), None)

    def _is_only_a_date(self, claim: Claim, subject: Node | None) -> bool:
        """With no value, or with a verb that was first told as part of another fact: "I graduated in 2013"."""
        if claim.object is None:
            return True
        told = [old for old in self.told.recent if subject and old.subject == subject.id]
        own = any(old.relation == claim.relation for old in told)
        return claim.object.type == "none" and not own and any(claim.relation in old.claim.cues for old in told)

    def _redated(self, entry: Entry, claim: Claim) -> Iterator[Assertion]:
        """A corrected date goes to the latest fact that had the wrong one, or that the claim's words name."""
        period = claim.start or claim.end
        assert period
        wrong, cues = claim.replaces.text if claim.replaces else "", {w for cue in claim.cues for w in stems(cue)}

        def date_of(old: Assertion) -> str:
            node = self.registry.nodes.get(old.object or "")
            stated = old.start or old.end
            return node.name if node and node.type == "date" else stated.iso() if stated else ""

        dated = [old for old in reversed(self.told.recent) if date_of(old) and old.aspect in (*POSITIVE, Aspect.ENDED)]
        dated = [old for old in dated if old.object or old.entry.episode_id != entry.episode_id]
        best = max(
            dated, key=lambda old: (bool(wrong) and wrong in date_of(old), len(cues & self._words(old))), default=None
        )
        if best is None:
            return
        if self.registry.nodes[best.object or best.subject].type == "date":
            text = period.iso()[-5:] if len(date_of(best)) == 5 else period.iso()
            value = claim.model_copy(update={"object": Mention(name=text, type="date"), "start": None, "end": None})
            yield from self._replacement(entry, value, self.registry.owner, best)
            return
        for old in (
            old for old in dated if old.entry.episode_id == best.entry.episode_id and date_of(old) == date_of(best)
        ):
            start, end = (period, old.end) if old.start else (None, period)
            aspect = Aspect.BEGAN if old.aspect is Aspect.HOLDS else old.aspect
            planned = period.start > old.said and old.planned
            yield replace(old, entry=entry, aspect=aspect, start=start, end=end, correction=True, planned=planned)

    def _rescheduled(self, entry: Entry, claim: Claim, speaker: Node) -> Assertion | None:
        """A new date for something goes to the plan, deadline or appointment that it already has."""
        assert claim.object
        nodes = self.registry.find(claim.subject, speaker) if claim.subject.text else []
        if not claim.subject.text:
            told = [old for old in reversed(self.told.recent) if old.relation in DATED or old.planned]
            told.sort(key=lambda old: (old.entry.observed_at, old.relation in DATED, bool(old.start)), reverse=True)
            ahead = [old.subject if old.relation in DATED else old.object for old in told]
            nodes = [self.registry.nodes[id_] for id_ in ahead if id_]
        if not nodes and (plan := self.told.last_plan(speaker.id, _PLANS.get(claim.subject.noun, ""))) and plan.object:
            nodes = [self.registry.nodes[plan.object]]
        if not nodes and claim.subject.noun in _STEPS:  # "the opening has moved": of whatever is planned
            nodes = [
                self.registry.nodes[old.object] for old in reversed(self.told.recent) if old.planned and old.object
            ]
        if not nodes and claim.subject.noun in _STEPS | _OCCASIONS:  # or of the only thing that has a date
            dated = {old.subject for old in self.told.recent if old.relation in DATED and self.told.live[line_of(old)]}
            nodes = [self.registry.nodes[id_] for id_ in dated if len(dated) == 1 and "move" in claim.cues]
        for node in nodes:
            for relation in DATED:
                if self.told.live.get((node.id, relation, "")) and not claim.correction:
                    value = self.registry.value(claim.object.text, "date").id
                    return replace(self._assertion(entry, claim, (node.id, relation, ""), value), during=None)
            for link in self.told.links[node.id].values():
                if link.planned and claim.during:
                    return replace(link, entry=entry, start=claim.during, aspect=Aspect.BEGAN)
        return None

    def _only_one(self, claim: Claim, line: Line) -> str | None:
        """The value that holds, where the claim calls it only by its kind or by another name: "the Samsung"."""
        mention, live = claim.object, self.told.live[line]
        kinds = claim.relation in ("works_at", "studies_at", "runs") or (claim.relation == "owns" and claim.scope)
        several = len(live) > 1 and (claim.relation, claim.aspect) == ("works_at", Aspect.HOLDS)
        if mention is None or not (len(live) == 1 or several) or not kinds or claim.also:
            return None
        sole = self._catalogue.entry(claim.relation).one_at_a_time(claim.scope)
        renamed = sole and claim.aspect is Aspect.ENDED and mention.definite and claim.relation == "owns"
        ends = claim.aspect is Aspect.ENDED and mention.definite and claim.relation == "runs"
        named = self.registry.nodes[next(iter(live))].named or claim.relation == "owns"  # a library is no bookshop
        again = claim.aspect is Aspect.HOLDS and claim.relation != "runs" and (named or mention.definite)
        return next(iter(live)) if renamed or (not mention.name and (ends or again)) else None

    def _object(self, claim: Claim, speaker: Node) -> str | None:
        if claim.object is None:
            return None
        new = claim.aspect is Aspect.BEGAN and not claim.object.definite
        node = self.registry.resolve(claim.object, speaker, new=new)
        gone = claim.relation == "has_partner" and not claim.object.name and not self.told.is_live(node.id)
        if gone and claim.aspect in PRESENT and not claim.inferred:  # a partner with no name is not the last one
            node = self.registry.resolve(claim.object, speaker, new=True)
        return node.id

    def _neighbour(self, mention: Mention, line: Line, speaker: Node) -> str | None:
        """The value that "before Paris" means. With no words, "before that", it is the one spoken of last."""
        if not mention.text:
            return next((old.object for old in reversed(self.told.recent) if line_of(old) == line), None)
        known = [node for node in self.registry.find(mention, speaker) if line in self.told.links[node.id]]
        return (known[0] if known else self.registry.resolve(mention, speaker)).id

    def _on(self, link: Assertion, entry: Entry, claim: Claim, value: str | None) -> Assertion:
        """What the claim says, on the timeline of a known fact and in that fact's wording."""
        kept = {name: getattr(link.claim, name) for name in ("wording", "kind", "importance")}
        if not claim.label and (value == link.object or claim.guessed or not claim.relation):
            kept["label"] = link.claim.label
        return self._assertion(entry, claim.model_copy(update=kept), line_of(link), value)

    def _assertion(self, entry: Entry, claim: Claim, line: Line, value: str | None) -> Assertion:
        during = None if line[1] in DATED else claim.during
        flags = claim.last_day, claim.planned, claim.also, claim.instead, claim.correction
        return Assertion(entry.id, entry, claim, *line, value, claim.aspect, claim.start, claim.end, during, *flags)

    def _ending(self, new: Assertion, value: str) -> Assertion:
        return replace(
            new, object=value, aspect=Aspect.ENDED, start=None, end=new.start, during=None, last_day=False,
            correction=False, before=None, after=None,
        )  # fmt: skip

    def _entry(self, assertion: Assertion) -> Relation:
        return self._catalogue.entry(assertion.relation)

    def _words(self, assertion: Assertion) -> set[str]:
        claim, nodes = assertion.claim, self.registry.nodes
        said = " ".join([assertion.scope, claim.label, *claim.cues, *self._entry(assertion).asks])
        return set(stems(said)) | nodes[assertion.subject].words | nodes[assertion.object or assertion.subject].words
