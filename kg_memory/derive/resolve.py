"""Claims to assertions, read against what the same user had said before them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace

from kg_ingest.catalogue import Catalogue
from kg_ingest.claims import SAME_MONTH, SOMEONE, Aspect, Claim, Mention, dose_scope
from kg_ingest.errors import InvalidInputError
from kg_ingest.periods import parse_period
from kg_ingest.words import stems
from kg_memory.derive.assertions import DATED, POSITIVE, PRESENT, UNDOING, Assertion
from kg_memory.derive.entities import Node, Registry
from kg_memory.derive.references import References
from kg_memory.derive.schedule import Schedule
from kg_memory.derive.told import Line, Told, line_of
from kg_memory.records import Entry

NAMED = "named"
_OWN = ("owns", "works_at", "uses", "subscribes_to")
_MOVES = ("lives_in", "works_at")
_STOPPED = (Aspect.ENDED, Aspect.NEVER, Aspect.DENIED)
_OPPOSITES = {"likes": "dislikes", "dislikes": "likes"}


class Resolver:
    """Takes one user's claims in the order in which they were said."""

    def __init__(self, user_id: str, catalogue: Catalogue, owner_names: list[str], merges: Mapping[str, str]) -> None:
        self._catalogue = catalogue
        self.told = Told(catalogue)
        self.registry = Registry(user_id, owner_names, merges, self.told.is_live)
        self._refs, self._schedule = References(self.told, self.registry, catalogue), Schedule(self.told, self.registry)

    def resolve(self, entry: Entry) -> list[Assertion]:
        assert entry.claim
        found = list(self._interpret(entry, entry.claim, self.registry.speaker(entry.speaker)))
        found[-1:-1] = [ending for one in found for ending in self._doses_ending_with(one)]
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
            person = self._refs.someone(claim, speaker)
            if person is None and not claim.replaces:
                return
            whoever = {"subject": Mention(), "guessed": True}  # had what is replaced
            claim = claim.model_copy(update={"subject": person} if person else whoever)
        if (
            claim.relation == NAMED
            and claim.correction
            and claim.object
            and not self.registry.find(claim.subject, speaker)
        ):
            name = Mention(name=claim.object.text, type="person")  # of whoever was called something like it
            claim = claim.model_copy(update={"subject": Mention(), "relation": "", "object": name})
        anyone = not claim.subject.speaker and not claim.subject.text
        vague = claim.guessed or not claim.relation
        if vague and claim.relation in DATED and (moved := self._rescheduled(entry, claim, speaker)):
            yield moved
            return
        if claim.shift:
            return
        if anyone and claim.relation == "attribute" and not claim.scope and not claim.correction:
            if claim.object and (last := self.told.in_same_unit(speaker.id, claim.object.text, self.registry.nodes)):
                yield self._on(last, entry, claim, self._object(claim, speaker))
            return
        dated = self._schedule.dated(claim, speaker) if claim.correction and not anyone else None
        subject = dated or (None if anyone else self.registry.resolve(claim.subject, speaker))
        partner = claim.object if claim.relation == "has_partner" else None
        if partner and self._refs.is_family(partner, subject, speaker):
            if claim.aspect is not Aspect.ENDED:
                return
            claim = claim.model_copy(update={"relation": "", "guessed": True})
        if subject and claim.relation == "attribute" and claim.guessed and claim.object and not claim.replaces:
            scope = self.told.of_like_amount(subject.id, claim, self.registry.nodes)
            claim = claim.model_copy(update={"scope": scope})
        if subject and claim.relation == "favourite" and not (claim.scope or claim.also or claim.replaces):
            same = [
                old for old in reversed(self.told.recent) if (old.subject, old.relation) == (subject.id, "favourite")
            ]
            claim = claim.model_copy(update={"scope": same[0].scope}) if same else claim
        if subject and claim.scope and claim.relation in ("attribute", "has_contact"):
            claim = claim.model_copy(update={"scope": self.told.full_scope(subject.id, claim)})
        if claim.relation == NAMED and claim.object and subject and not claim.subject.speaker:
            self.registry.name(subject, claim.object.text)
        elif claim.correction and (claim.start or claim.end) and self._refs.is_only_a_date(claim, subject):
            yield from self._redated(entry, claim)
        elif (
            claim.aspect is Aspect.CANCELLED
            and claim.object is None
            and (plan := self.told.last_plan(speaker.id, *([claim.relation] if claim.relation else _MOVES)))
        ):
            yield self._on(plan, entry, claim, plan.object)
        elif claim.aspect in UNDOING and claim.object and (known := self._refs.undone(claim, subject, speaker)):
            for link in known:
                called_off = link.relation in DATED and claim.aspect is Aspect.CANCELLED
                said = claim.model_copy(update={"aspect": Aspect.ENDED}) if called_off else claim
                yield self._on(link, entry, said, link.object)
        elif claim.object and (old := self._refs.replaced(claim, subject, speaker)):
            yield from self._replacement(entry, claim, speaker, old)
        elif (
            claim.object
            and vague
            and claim.aspect in POSITIVE
            and (known := self._refs.told_again(claim, subject, speaker))
        ):
            yield self._on(known[0], entry, claim, known[0].object)
        elif claim.object and (old := self._refs.predecessor(claim, subject, speaker)):
            yield from self._replacement(entry, claim.model_copy(update={"guessed": True}), speaker, old)
        elif subject and claim.relation:
            yield from self._plain(entry, claim, speaker, subject)
        elif claim.aspect is Aspect.ENDED and claim.relation in _OWN and claim.object and claim.object.name:
            yield from self._plain(entry, claim, speaker, speaker)  # "the Corolla died", where it is news

    def _plain(self, entry: Entry, claim: Claim, speaker: Node, subject: Node) -> Iterator[Assertion]:
        line = subject.id, claim.relation, claim.scope
        if claim.kind == "episodic" and claim.aspect is Aspect.ENDED:  # it ended nothing known, so it only happened
            claim = claim.model_copy(update={"aspect": Aspect.BEGAN, "start": claim.end, "end": None})
        assertion = self._assertion(
            entry, claim, line, self._refs.only_one(claim, line) or self._object(claim, speaker)
        )
        if (
            claim.relation == "works_at" and claim.aspect is Aspect.ENDED
        ):  # whoever leaves a firm is no longer its contact
            contact = self.told.live.get((assertion.object or "", "has_contact", "contact"), {}).get(subject.id)
            yield from [self._on(contact, entry, claim, subject.id)] if contact else []
        if claim.relation in _OPPOSITES and claim.aspect in PRESENT and assertion.object:  # a taste has turned
            opposite = self.told.live.get((subject.id, _OPPOSITES[claim.relation], ""), {}).get(assertion.object)
            yield from [self._ending(self._on(opposite, entry, claim, None), assertion.object)] if opposite else []
        before, after = (
            self._refs.neighbour(mention, line, speaker) if mention else None for mention in (claim.before, claim.after)
        )
        assertion = replace(assertion, before=before, after=after)
        sold_by = (
            claim.relation == "owns" and not claim.scope
        )  # "a new shampoo from Green Earth" replaces no such thing
        if claim.replaces and not claim.correction and not sold_by:  # "from London", where London is news
            old = self.registry.resolve(claim.replaces, speaker).id
            if claim.planned:  # it holds meanwhile, and goes on if the plan is dropped
                yield replace(assertion, object=old, aspect=Aspect.HOLDS, start=None, planned=False)
            yield self._ending(replace(assertion, claim=claim.model_copy(update={"details": (), "cues": ()})), old)
            assertion = replace(assertion, after=old)
        last = self.told.links[assertion.object or ""].get(line)
        if claim.inferred and last and last.aspect is not Aspect.CANCELLED:
            # "My old van" after it was sold does not bring it back, and "my wife" does not undo a plan to marry.
            if assertion.object not in self.told.live[line] or last.planned or claim.aspect is Aspect.FORMER:
                return
        if claim.object is None and claim.aspect is Aspect.BEGAN and claim.planned:  # "my start is put back to May"
            plan = self.told.last_plan(subject.id, claim.relation)
            assertion = replace(assertion, object=plan.object if plan else None)
        elif claim.object is None and claim.aspect is Aspect.BEGAN and claim.relation == "owns" and not claim.scope:
            if last := self.told.last_undated(subject.id, "owns"):  # "bought it in 2020"
                assertion = self._on(last, entry, claim, last.object)
                claim = claim.model_copy(update={"object": last.claim.object})
        elif claim.object is None and claim.aspect in POSITIVE and self.told.live[line]:  # "I moved here in May"
            assertion = replace(assertion, object=next(reversed(self.told.live[line])))
        if self._catalogue.entry(claim.relation).independent and not claim.scope and claim.object is None:
            yield from (replace(assertion, object=value) for value in self.told.live[line] if claim.aspect in UNDOING)
            if claim.aspect not in (Aspect.DENIED, Aspect.NEVER):
                return
        if assertion.object or claim.aspect in UNDOING:
            yield assertion

    def _doses_ending_with(self, taking: Assertion) -> Iterator[Assertion]:
        if taking.relation != "takes" or not taking.object or taking.aspect not in _STOPPED:
            return
        scope = dose_scope(self.registry.nodes[taking.object].name)
        for dose in self.told.live.get((taking.subject, "attribute", scope), {}).values():
            ending = replace(self._ending(dose, dose.object or ""), entry=taking.entry)
            yield replace(ending, end=taking.end, planned=taking.planned)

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
        if was and was.named and claim.correction and claim.replaces and " " not in mention.text:
            parts, wrong = was.name.split(), claim.replaces.text.lower()
            if len(parts) > 1 and wrong in map(str.lower, parts):  # only a part was wrong: "Lind, not Lund"
                name = " ".join(mention.text if part.lower() == wrong else part for part in parts)
                mention = mention.model_copy(update={"name": name, "type": was.type, "noun": ""})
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
        if was and claim.correction and self._refs.is_misnamed(was, mention):
            self.registry.respell(was, mention.name)
        value = self._object(claim.model_copy(update={"object": mention}), speaker)
        new = self._on(old, entry, claim, value)
        own_line = claim.relation != old.relation or claim.scope not in ("", old.scope)
        own_line = own_line and bool(claim.subject.speaker or claim.subject.text)
        if claim.relation and not claim.guessed and own_line and not self._refs.is_akin(old, claim):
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

        if SAME_MONTH in claim.cues:
            dated = [old for old in dated if date_of(old).count("-") == 2 or date_of(old)[2:3] == "-"]

        def fit(old: Assertion) -> tuple[bool, int, bool]:
            return (
                bool(wrong) and wrong in date_of(old),
                len(cues & self._refs.words(old)),
                old.relation == claim.relation,
            )

        best = max(dated, key=fit, default=None)
        if best is None:
            return
        if SAME_MONTH in claim.cues:
            try:  # a leap year stands in where there is none
                period = parse_period(f"2000-{date_of(best)[:-2]}{period.start.day:02}"[-10:], "date")
            except InvalidInputError:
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
            old = replace(old, object=self.told.put_right.get((line_of(old), old.object), old.object))
            yield replace(old, entry=entry, aspect=aspect, start=start, end=end, correction=True, planned=planned)

    def _rescheduled(self, entry: Entry, claim: Claim, speaker: Node) -> Assertion | None:
        """A new date for something goes to the plan, deadline or appointment that it already has."""
        if (booking := self._schedule.booking(claim, speaker)) is None:
            return None
        date = self._schedule.shifted(booking, claim) if claim.shift else claim.during
        if booking.relation not in DATED:
            return replace(booking, entry=entry, start=date, aspect=Aspect.BEGAN) if date else None
        text = claim.object.text if claim.object else date.iso() if date else ""
        return self._assertion(entry, claim, line_of(booking), self.registry.value(text, "date").id) if text else None

    def _object(self, claim: Claim, speaker: Node) -> str | None:
        if claim.object is None:
            return None
        new = claim.aspect is Aspect.BEGAN and not claim.object.definite
        node = self.registry.resolve(claim.object, speaker, new=new)
        gone = claim.relation == "has_partner" and not claim.object.name and not self.told.is_live(node.id)
        if gone and claim.aspect in PRESENT and not claim.inferred:  # a partner with no name is not the last one
            node = self.registry.resolve(claim.object, speaker, new=True)
        return node.id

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
