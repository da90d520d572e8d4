"""Noun phrases to mentions, with pronouns resolved within the session."""

from __future__ import annotations

from kg_ingest.claims import SPEAKER, Claim, Mention
from kg_ingest.english.lexicon import (
    ACCOUNTS,
    CLASSES,
    RARE,
    ROLES,
    SEXES,
    Role,
    kind_named,
    kind_of,
    kind_of_member,
)
from kg_ingest.english.mentions import proper, split_pet, split_role
from kg_ingest.english.syntax.phrases import Phrase, spelled
from kg_ingest.english.tokens import Word

FIRST_PERSON = frozenset({"i", "me", "my", "myself", "we", "us", "our", "ourselves", "mine", "ours"})
_PROPER_TYPES = frozenset({"person", "pet", "place", "organization", "project", "team"})
_ENTITY_TYPES = {"school": "organization", "business": "organization", "club": "organization"}
_REMEMBERED = 12


class Discourse:
    """What has been mentioned so far in one session, the latest last."""

    def __init__(self) -> None:
        self._recent: list[Mention] = []
        self._sexes: dict[str, str] = {}  # by name or noun
        self._made: dict[tuple[Phrase, str], Mention | None] = {}
        self._not_people: set[str] = set()  # names that spaCy takes for places, events or works
        self._in_message: set[Mention] = set()
        self.claims: list[Claim] = []
        self.playing = 0  # how many more messages the speaker is taken to stay in a part

    def mention(self, phrase: Phrase, expected: str = "") -> Mention | None:
        """`expected` is the type that the relation gives its object. None for a pronoun that points nowhere."""
        key = phrase, "" if phrase.pronoun else expected
        if key not in self._made:
            self._made[key] = self._pronoun(phrase.pronoun) if phrase.pronoun else self._described(phrase, expected)
        return self._made[key]

    def note(self, mention: Mention | None) -> None:
        if mention and not mention.speaker and mention.type not in ("date", "amount", "none", "sentence"):
            self._in_message.add(mention)
            self._recent = [known for known in self._recent[-_REMEMBERED:] if known != mention] + [mention]

    def fix(self, phrase: Phrase, mention: Mention) -> None:
        """Make a phrase stand for a mention, whatever type is asked of it."""
        self._made[phrase, ""] = self._made[phrase, mention.type] = mention

    def name_before(self, other: Mention | None) -> Mention | None:
        """The name spoken of last in this message, other than that one."""
        named = [
            m for m in reversed(self._recent) if m.name and m.type not in ("person", "pet") and m in self._in_message
        ]
        return next((m for m in named if other is None or m.name.lower() != other.name.lower()), None)

    def begin_message(self) -> None:
        self._in_message = set()

    def partners_of(self, person: Mention | None) -> list[Mention | None]:
        """The other half of "they"."""
        for claim in reversed(self.claims if person else ()):
            pair = (
                [claim.subject, claim.object]
                if claim.relation == "has_partner" and claim.object and not claim.subject.speaker
                else []
            )
            if person and person.text in [one.text for one in pair if one]:
                return [one for one in pair if one and one.text != person.text]
        return []

    def has_told(self, *relations: str) -> bool:
        return any(claim.relation in relations for claim in self.claims)

    def unnamed(self) -> Mention | None:
        """The pet or the person just spoken of who has no name yet."""
        return next(
            (m for m in reversed(self._recent[-3:]) if m.type in ("pet", "person", "organization") and not m.name), None
        )

    def nouns(self) -> list[str]:
        return [known.text for known in self._recent[-3:]]

    def latest(self, *types: str) -> Mention | None:
        return next(
            (
                known
                for known in reversed(self._recent)
                if known.type in types and (known.name or known.type != "organization")
            ),
            None,
        )

    def named(self, old: Mention, name: str) -> Mention:
        """From here on, pronouns for `old` carry the name."""
        new = old.model_copy(update={"name": name, "definite": True})
        self._recent = [new if known == old else known for known in self._recent]
        self._sexes[new.text] = self._sexes.get(old.text, "")
        return new

    def _pronoun(self, word: str) -> Mention | None:
        if word in FIRST_PERSON:
            return SPEAKER
        if sex := SEXES.get(word):
            beings = [known for known in reversed(self._recent) if known.type in ("person", "pet")]
            beings += [
                known
                for known in reversed(self._recent)
                if known.name and not known.type and known.name not in self._not_people
            ]
            found = next((known for known in beings if self._sexes.get(known.text, "") in ("", sex)), None)
            latest = next((known for known in reversed(self._recent) if known in beings), None)
            found = latest if latest and self._sexes.get(latest.text) == sex else found
            if found:
                self._sexes[found.text] = sex
        elif word in ("they", "them", "their"):
            found = self.latest("person")
            many = found is not None and (self._sexes.get(found.text) == "plural" or bool(self.partners_of(found)))
            found = found if many or word == "their" else None
        elif word in ("it", "its", "that", "this"):
            things = [known for known in reversed(self._recent[-6:]) if known.type != "person"]
            found = next((known for known in things[:4] if known.type or known.name), things[0] if things else None)
        else:
            return None
        return found.model_copy(update={"definite": True}) if found else None

    def _described(self, phrase: Phrase, expected: str) -> Mention | None:
        if (
            phrase.lowers == ["user"] and phrase.determiner in ("", "the") and not phrase.owner
        ):  # as other memories write
            return SPEAKER
        owner = self.mention(phrase.owner) if phrase.owner else None
        if phrase.owner and owner is None:
            role = split_role(phrase)
            return Mention(name=proper(role[1]), type="person") if role and role[1] else None
        definite = bool(owner) or phrase.determiner in ("the", "this", "that") or phrase.bare
        definite = definite and not {"new", "other"} & set(phrase.lowers)
        if phrase.group and (member := self._member(phrase, phrase.group)):
            return member
        if expected != "occupation" and (found := split_role(phrase)):
            firm = next((other for word, other in phrase.attached if word == "at" and other.is_name), None)
            if firm and found[0].name == "contact":
                owner = self.mention(firm, "organization")
            return self._person(phrase, *found, owner, definite)
        sex = "m" if phrase.head in CLASSES["man"] else "f" if phrase.head in CLASSES["woman"] else ""
        if (sex or phrase.head == "someone") and phrase.alias:
            person = Mention(name=proper(phrase.alias.words), type="person")
            self._sexes[person.text] = sex
            return person
        for word, where in phrase.attached if phrase.is_name and len(phrase.words) == 1 else ():
            if (
                word == "from" and not where.is_name and where.head not in ("work", "office", "team", "door")
            ):  # "Priya from my book club"
                return self._person(
                    phrase, Role("friend", "has_friend", wider=(spelled(where.words),)), phrase.words, None, False
                )
            if met := {"work": "colleague", "office": "colleague", "team": "colleague", "door": "neighbour"}.get(
                where.head
            ):
                return self._person(phrase, ROLES[met], phrase.words, None, True)
        species = (
            phrase.bare and phrase.plural and not phrase.count and not phrase.members and expected != "pet"
        )  # "I like dogs"
        if expected in ("", "pet", "person") and not species and (pet := split_pet(phrase)):
            kind, noun, name = pet
            called = name or (phrase.alias.words if phrase.alias else [])
            said = " ".join(word.lemma for word in noun)
            wider = kind.nouns[0], "pet"
            return Mention(
                name=proper(called),
                noun=said,
                wider=wider,
                type="pet",
                owner=owner or SPEAKER,
                link="has_pet",
                definite=definite,
            )
        return self._thing(phrase, expected, owner, definite)

    def _member(self, phrase: Phrase, group: Phrase) -> Mention | None:
        """One of a list takes its noun and its owner from the list's heading."""
        whole = self._described(group, "pet" if split_pet(group) else "")
        if (
            whole is None
            or split_role(phrase)
            or split_pet(phrase)
            or (phrase.kind is not group.kind)
            or not phrase.bare
        ):
            return None
        if whole.type in ("person", "pet", "project", "organization"):
            return whole.model_copy(update={"name": proper(phrase.words), "definite": False})
        return None

    def _person(self, phrase: Phrase, role: Role, name: list[Word], owner: Mention | None, definite: bool) -> Mention:
        called = name or (phrase.alias.words if phrase.alias else [])
        mention = Mention(
            name=proper(called),
            noun=role.name,
            wider=role.wider,
            type="person",
            owner=owner or SPEAKER,
            link=role.link,
            definite=definite,
        )
        self._sexes[mention.text] = "plural" if phrase.plural else role.sex
        return mention

    def _thing(self, phrase: Phrase, expected: str, owner: Mention | None, definite: bool) -> Mention:
        words, kind = phrase.core, phrase.kind
        noun: list[Word] = []
        if phrase.alias:
            noun, words, kind = (
                [] if phrase.words[-1].lemma in CLASSES["vague"] else words,
                phrase.alias.core,
                kind or phrase.alias.kind,
            )
        rare = RARE.get(words[0].lower)
        kind = rare if rare and rare.type == expected and (kind is None or kind.type != expected) else kind
        if kind and expected and _ENTITY_TYPES.get(kind.type, kind.type) != expected:
            kind = None
        type_ = expected or (_ENTITY_TYPES.get(kind.type, kind.type) if kind else _guess_type(phrase))
        wider = kind.nouns[:2] if kind and kind.relation and kind.type != "organization" else ()
        generic = kind_named(" ".join(word.lower for word in words[-2:])) or kind_named(words[-1].lower)
        if kind and kind.brands and len(words) > 1 and words[-1].lemma in ACCOUNTS:
            words = words[:-1]
        if kind and kind.brands and not (generic and not any(word.name for word in words[:-1])):
            first = next(
                (
                    n
                    for n, word in enumerate(words)
                    if word.name or word.lower in RARE or kind_of([w.lower for w in words[n : n + 2]]) is kind
                ),
                0,
            )
            name = (
                words[first:-1]
                if generic
                and len(words) - first > 1
                and words[-1].lower in kind.nouns
                and not kind_of_member(" ".join(w.lower for w in words[first:]))
                else words[first:]
            )
            said = spelled(noun).lower() or (words[-1].lower if len(name) < len(words) - first else kind.nouns[0])
            cased = not name[0].text.islower()
            cut = next(
                (
                    n
                    for n, word in enumerate(name)
                    if n and not word.name and word.tag != "CD" and (cased or word.lower.endswith(("ing", "ed")))
                ),
                None,
            )
            return Mention(
                name=spelled(name[:cut]),
                noun=said,
                wider=wider,
                type=type_,
                owner=owner if not definite else None,
                definite=definite,
            )
        if (
            type_ in ("team", "project")
            and (expected or words[0].name or words[-1].name)
            and len(words) > 1
            and not phrase.indefinite
            and (generic or words[0].lower in ("project", "team"))
        ):
            name = (
                words[1:]
                if words[0].lower in ("project", "team")
                else words[:-1]
                if words[-1].lower in ("project", "team", "squad")
                else words
            )
            return Mention(name=proper(name), noun=type_, type=type_, definite=definite)
        common = type_ in (
            "occupation",
            "position",
            "diet",
            "hobby",
            "condition",
            "allergen",
            "subject",
            "drink",
            "habit",
            "occasion",
            "medicine",
        )
        numbered = (
            len(words) == 2 and words[0].tag.startswith("NN") and words[1].tag == "CD" and phrase.bare
        )  # "Locker 17"
        named = (
            numbered
            or bool(phrase.alias)
            or (words[0].name and (words[-1].name or words[-1].tag == "CD" or phrase.bare))
            or (
                (type_ in _PROPER_TYPES and phrase.bare and not generic and not phrase.plural)
                or (
                    type_ in ("organization", "project")
                    and phrase.bare
                    and not generic
                    and words[0].text.islower()
                    and type_ == expected
                )
            )
        )
        if named and not common:
            text = (
                proper(words)
                if type_ in (*_PROPER_TYPES, "language") or (not type_ and len(words) == 1 and words[0].lower.isalpha())
                else spelled(words)
            )
            if numbered or (len(words) > 1 and words[0].entity not in ("PERSON", "")):
                self._not_people.add(text)
            return Mention(name=text, noun=spelled(noun).lower(), wider=wider, type=type_, definite=definite)
        text = (
            spelled(words) if any(word.name and not word.text.islower() for word in words) else spelled(words).lower()
        )
        return Mention(
            noun=text,
            wider=wider,
            type=type_,
            owner=None if common else owner,
            definite=definite and not (common and phrase.bare),
        )


def _guess_type(phrase: Phrase) -> str:
    """Without a relation to go by, only a title or spaCy's label on a capitalised name says what it is."""
    first = phrase.core[0]
    if first.lower == "project" and len(phrase.core) > 1:
        return "project"
    return "person" if first.name and first.lower in CLASSES["honorific"] - {"st", "mt"} else ""
