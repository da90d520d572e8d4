"""Which known facts a claim speaks of, where it does not say so in full: "sold the Ducati", "sorry, it was 2019"."""

from __future__ import annotations

from dataclasses import dataclass
from difflib import SequenceMatcher

from kg_ingest.catalogue import Catalogue, Relation
from kg_ingest.claims import PRESENT_VALUE, Aspect, Claim, Mention
from kg_ingest.english.lexicon import kind_named, kind_of
from kg_ingest.words import key, stems, words
from kg_memory.derive.assertions import DATED, POSITIVE, PRESENT, Assertion
from kg_memory.derive.entities import Node, Registry
from kg_memory.derive.schedule import plan_called
from kg_memory.derive.told import Line, Told, line_of

_FAMILY = frozenset({"has_pet", "has_parent", "has_child", "has_sibling", "has_relative"})
_SERVICES = frozenset({"has_contact", "reports_to", "uses", "has_colleague"})


def is_spelt_alike(wrong: str, right: str) -> bool:
    """Once the user has said that something was wrong, a look-alike spelling does point to it."""
    one, other = key(wrong), key(right)
    return SequenceMatcher(None, one, other).ratio() > (0.6 if one[:1] == other[:1] else 0.7)


@dataclass
class References:
    told: Told
    registry: Registry
    catalogue: Catalogue

    def someone(self, claim: Claim, speaker: Node) -> Mention | None:
        """The one other person of whom a fact with this relation is known, or else the only one known at all."""
        nodes = self.registry.nodes
        told = [old for old in self.told.recent if old.subject != speaker.id and old.claim.subject.text]
        known = {nodes[old.subject]: old.claim.subject for old in told if old.relation == claim.relation}
        known = {node: mention for node, mention in known.items() if self.told.is_live(node.id)} or {
            nodes[old.object]: old.claim.object.model_copy(update={"definite": True})
            for old in self.told.recent
            if old.object and old.claim.object and self.told.is_live(old.object) and old.object != speaker.id
            if nodes[old.object].type in ("person", "pet")
            if old.subject == speaker.id or (claim.relation, old.relation) != ("has_child", "has_partner")  # theirs
        }
        if len(known) != 1:
            return None
        [(node, mention)] = known.items()
        return mention.model_copy(update={"name": node.name}) if node.named else mention

    def is_family(self, mention: Mention, subject: Node | None, speaker: Node) -> bool:
        """Whether someone with no role but their name is known as a pet or a relative, and so is no partner."""
        nodes = [] if mention.noun else self.registry.find(Mention(name=mention.name), speaker)
        links = {line[1] for node in nodes for line in self.told.links[node.id] if subject and line[0] == subject.id}
        return bool(links) and links <= _FAMILY

    def told_again(self, claim: Claim, subject: Node | None, speaker: Node) -> list[Assertion]:
        """The facts that a claim with a guessed relation may repeat. An event says nothing of what lasts."""
        known = self._known(claim, subject, speaker)
        known = [link for link in known if {link.relation, claim.relation} != {"likes", "dislikes"}]
        same = [link for link in known if link.relation == claim.relation]
        lasting = [link for link in known if link.claim.kind != "episodic" and not self._entry(link).permanent]
        return same or (known if not claim.relation or claim.kind == "episodic" else lasting)

    def undone(self, claim: Claim, subject: Node | None, speaker: Node) -> list[Assertion]:
        """The facts that an ending, a denial or a cancellation is about."""
        known = self._known(claim, subject, speaker) or self._of_its_kind(claim, subject or speaker)
        if claim.aspect is Aspect.CANCELLED and (plans := [link for link in known if link.planned]):
            return plans + self._dates_of(claim, speaker)
        if claim.aspect is Aspect.CANCELLED and not known and claim.object:
            if plan := plan_called(self.told, speaker.id, claim.object.noun):  # "the move is off"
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

    def _of_its_kind(self, claim: Claim, subject: Node) -> list[Assertion]:
        """The only value that an ending could mean by a general noun: "took my last pill"."""
        assert claim.object
        kind = None if claim.object.name or claim.aspect is not Aspect.ENDED else kind_named(claim.object.noun)
        live = self.told.live[subject.id, kind.relation, kind.scope] if kind and kind.relation == claim.relation else {}
        return list(live.values()) if len(live) == 1 and (claim.relation == "takes" or (kind and kind.scope)) else []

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

    def replaced(self, claim: Claim, subject: Node | None, speaker: Node) -> Assertion | None:
        """The fact whose place the claim's object takes."""
        assert claim.object
        if claim.replaces:
            found = self._known(claim, subject, speaker, claim.replaces)
            if not found and (claim.guessed or claim.correction):
                found = self._known(claim.model_copy(update={"guessed": True}), None, speaker, claim.replaces)
            elif not found and subject:  # the same timeline under another name: "Sander does my books now"
                near = self._known(claim.model_copy(update={"guessed": True}), subject, speaker, claim.replaces)
                if not near and subject.type not in ("person", "pet"):  # "the lab" is the speaker's
                    near = self._known(claim.model_copy(update={"guessed": True}), speaker, speaker, claim.replaces)
                found = [old for old in near if self.is_akin(old, claim) or (old.planned and claim.planned)]
            if claim.relation and not claim.correction:  # to leave a birthplace is not to be born elsewhere
                found = [old for old in found if old.relation == claim.relation or not self._entry(old).permanent]
            found = found or self._by_another_name(claim, subject)
            if found or claim.object.type not in ("amount", "date") or not (subject and claim.scope):
                return found[0] if found else None
        if not claim.correction or claim.aspect not in POSITIVE:
            return None
        if subject and claim.relation and not claim.guessed:
            live = self.told.live[subject.id, claim.relation, claim.scope]
            if not live and claim.scope and subject is speaker:  # "it's Postgres", of whatever has a database
                line = claim.relation, claim.scope
                others = (old for old in reversed(self.told.recent) if line_of(old)[1:] == line)
                return next((old for old in others if old.aspect in PRESENT), None)
            if self.catalogue.entry(claim.relation).one_at_a_time(claim.scope):
                return next(reversed(live.values()), None)
            kind = set(stems(claim.object.noun if claim.object.name else ""))  # a boiler puts no house right
            fitting = [old for value, old in live.items() if kind <= self.registry.nodes[value].words]
            return fitting[0] if len(fitting) == 1 else None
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
        spelt = [old for old, was in alike if is_spelt_alike(was.name, right.text)]
        if claim.near == right:  # it is too doubtful to go by anything else
            return next(iter(spelt), None)
        return next(
            iter(spelt or [old for old, _ in alike if cues & self.words(old)] or [old for old, _ in alike]), None
        )

    def _by_another_name(self, claim: Claim, subject: Node | None) -> list[Assertion]:
        """What a replaced value is, where the graph knows none by that name: "the old girl has made way for a Kia"."""
        assert claim.replaces
        assert claim.object
        nodes = self.registry.nodes
        if claim.correction:
            told = (old for old in reversed(self.told.recent) if old.aspect in PRESENT and old.object)
            return [
                old for old in told if claim.guessed and is_spelt_alike(nodes[old.object or ""].name, claim.object.text)
            ][:1]
        live = self.told.live[subject.id, claim.relation, claim.scope] if subject else {}
        if len(live) != 1 or claim.aspect not in PRESENT or not (claim.scope or claim.relation == "takes"):
            return []
        [(value, old)] = live.items()
        clipped = key(nodes[value].name).startswith(key(claim.replaces.text))
        unlisted = kind_of(words(claim.replaces.text)) is None and claim.relation in ("owns", "takes")
        return [old] if (clipped or unlisted) and key(nodes[value].name) != key(claim.object.text) else []

    def is_misnamed(self, node: Node, right: Mention) -> bool:
        """Whether only the spelling was wrong, of someone who has facts of their own to keep."""
        own = node.type in ("person", "pet") and any(old.subject == node.id for old in self.told.recent)
        new = right.name and not self.registry.find(Mention(name=right.name, whole=True), node)
        return bool(own and new and node is not self.registry.owner and is_spelt_alike(node.name, right.name))

    def is_akin(self, old: Assertion, claim: Claim) -> bool:
        """Whether the claim may have another word for the timeline of a fact that holds, or did until just now."""
        same = old.relation == claim.relation or {old.relation, claim.relation} <= _SERVICES
        return same and (old.object in self.told.live[line_of(old)] or self.told.has_just_ended(old))

    def predecessor(self, claim: Claim, subject: Node | None, speaker: Node) -> Assertion | None:
        """The lasting fact about what was named just before: "Aviva put the price up, so I switched to Admiral"."""
        if claim.near is None or claim.near == claim.object:
            return None
        if not claim.near.text:
            live = self.told.live[subject.id, claim.relation, claim.scope] if subject else {}
            return next(iter(live.values())) if len(live) == 1 else None
        found = self._known(claim.model_copy(update={"guessed": True}), subject, speaker, claim.near)
        found = [old for old in found if old.claim.kind == "semantic" and not self._entry(old).permanent]
        found = [old for old in found if (old.relation, claim.relation) != ("works_on", "uses")]  # a tool is for it
        of_people = claim.relation in ("", *_FAMILY, *_SERVICES, "has_partner", "lives_with")
        unlike = ("likes", "dislikes", *(() if of_people else (*_FAMILY, "has_partner")))
        return next((old for old in found if old.relation not in unlike), None)

    def is_only_a_date(self, claim: Claim, subject: Node | None) -> bool:
        """With no value, or with a verb that was first told as part of another fact: "I graduated in 2013"."""
        if claim.object is None:
            return True
        told = [old for old in self.told.recent if subject and old.subject == subject.id]
        own = any(old.relation == claim.relation for old in told)
        return claim.object.type == "none" and not own and any(claim.relation in old.claim.cues for old in told)

    def only_one(self, claim: Claim, line: Line) -> str | None:
        """The value that holds, where the claim calls it only by its kind or by another name: "the Samsung"."""
        mention, live = claim.object, self.told.live[line]
        kinds = claim.relation in ("works_at", "studies_at", "runs") or (claim.relation == "owns" and claim.scope)
        several = len(live) > 1 and (claim.relation, claim.aspect) == ("works_at", Aspect.HOLDS)
        if mention is None or not (len(live) == 1 or several) or not kinds:
            return None
        if claim.also and not (mention.definite and claim.aspect is Aspect.HOLDS):
            return None
        sole = self.catalogue.entry(claim.relation).one_at_a_time(claim.scope)
        renamed = sole and claim.aspect is Aspect.ENDED and mention.definite and claim.relation == "owns"
        ends = claim.aspect is Aspect.ENDED and mention.definite and claim.relation == "runs"
        named = self.registry.nodes[next(iter(live))].named or claim.relation == "owns"  # a library is no bookshop
        again = claim.aspect is Aspect.HOLDS and claim.relation != "runs" and (named or mention.definite)
        return next(iter(live)) if renamed or (not mention.name and (ends or again)) else None

    def neighbour(self, mention: Mention, line: Line, speaker: Node) -> str | None:
        """The value that "before Paris" means. With no words, "before that", it is the one spoken of last."""
        if mention == PRESENT_VALUE:
            return next(reversed(self.told.live[line]), None)
        if not mention.text:
            return next((old.object for old in reversed(self.told.recent) if line_of(old) == line), None)
        known = [node for node in self.registry.find(mention, speaker) if line in self.told.links[node.id]]
        return (known[0] if known else self.registry.resolve(mention, speaker)).id

    def words(self, assertion: Assertion) -> set[str]:
        claim, nodes = assertion.claim, self.registry.nodes
        said = " ".join([assertion.scope, claim.label, *claim.cues, *self._entry(assertion).asks])
        return set(stems(said)) | nodes[assertion.subject].words | nodes[assertion.object or assertion.subject].words

    def _entry(self, assertion: Assertion) -> Relation:
        return self.catalogue.entry(assertion.relation)
