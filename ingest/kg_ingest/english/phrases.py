"""Tagged words to noun phrases and verb groups."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from kg_ingest.english.lexicon import CLASSES, MEMBERS, NUMBERS, Kind, kind_named, kind_of, role_of, singulars
from kg_ingest.english.tokens import Word

_NOMINAL = ("NN", "JJ", "CD")
_AUXILIARIES = ("be", "have", "do")
# After "be" these describe a state, however they are tagged.
_STATES = frozenset("married engaged retired divorced done finished gone unemployed scheduled booked set obsessed dead due unchanged".split())


@dataclass(eq=False)
class Phrase:
    """A noun phrase, a pronoun or a bare adjective."""

    words: list[Word]
    determiner: str = ""
    owner: Phrase | None = None
    alias: Phrase | None = None  # "a dog called Rex", "my manager, Ana,"
    members: list[Phrase] = field(default_factory=list)  # "two cats, Miso and Pilchard"
    group: Phrase | None = None  # what a member is one of
    attached: list[tuple[str, Phrase]] = field(default_factory=list)  # of a subject: "my contact at Fernwick"
    start: int = 0
    possesses: bool = False  # "the solicitor's"

    @property
    def pronoun(self) -> str:
        return self.words[0].lower if self.words[0].tag in ("PRP", "PRP$") else ""

    @property
    def lowers(self) -> list[str]:
        return [word.lower for word in self.words]

    @property
    def core(self) -> list[Word]:
        """The words without counts and the modifiers that say nothing of which thing is meant."""
        words = self.words
        while len(words) > 1 and not words[0].name and (words[0].lower in CLASSES["empty_modifier"] or _counts(words)):
            if words[0].lower == "new" and words[1].lower in CLASSES["new_place"]:
                break
            words = words[1:]
        return words

    @property
    def head(self) -> str:
        return self.words[-1].lemma

    @property
    def count(self) -> int | None:
        first = self.words[0].lower
        return (NUMBERS.get(first) or int(first.replace("zero", "0"))) if _counts(self.words) else None

    @property
    def plural(self) -> bool:
        last = self.words[-1]
        return not last.name and (last.lemma != last.lower or last.lower in ("children", "cats", "kids", "twins"))

    @property
    def is_name(self) -> bool:
        return self.core[0].name and not self.pronoun

    @property
    def adjectival(self) -> bool:
        return not self.determiner and not self.owner and self.words[-1].tag.startswith("JJ")

    @property
    def bare(self) -> bool:
        return not (self.determiner or self.owner or self.pronoun)

    @property
    def indefinite(self) -> bool:
        return self.determiner in ("a", "an")

    @property
    def vague(self) -> bool:
        last = self.words[-1]
        return not self.alias and not last.name and (last.lemma in CLASSES["vague"] or last.lower in CLASSES["vague"])

    @property
    def kind(self) -> Kind | None:
        words = self.core
        kind = kind_of([word.lower for word in words])
        if kind and len(words) > 1 and words[0].name and words[-1].lower in CLASSES["trade"] and kind.type not in ("business", "school", "club"):
            kind = MEMBERS.get(words[0].lower) or MEMBERS.get(" ".join(word.lower for word in words))  # a firm: "Fernwick Energy"
        if kind and not kind.type and words[0].name and len(words) > 1:  # "Moana Blues" is no colour
            kind = None
        return kind or (self.group.kind if self.group else None)

    @property
    def end(self) -> int:
        return max(self.words[-1].end, self.alias.end if self.alias else 0)

    def expanded(self) -> list[Phrase]:
        return self.members or [self]


@dataclass(eq=False)
class VerbGroup:
    """A main verb with its auxiliaries and the adverbs among them."""

    verb: Word
    auxiliaries: list[Word]
    adverbs: list[Word]
    infinitive: bool = False

    @property
    def first(self) -> Word:
        return self.auxiliaries[0] if self.auxiliaries else self.verb

    @property
    def finite(self) -> bool:
        return not self.infinitive and self.first.tag != "VBG"


Chunk = Phrase | VerbGroup | Word


def chunks(sentence: list[Word]) -> list[Chunk]:
    return _appose(list(_chunk(sentence)))


def spelled(words: list[Word]) -> str:
    """The words as typed."""
    return " ".join(word.text for word in words).replace(" 's", "'s")


def _counts(words: list[Word]) -> bool:
    first = words[0].lower
    small = first in NUMBERS or (first.isascii() and first.isdigit() and len(first) < 3)
    return small and len(words) > 1 and bool(role_of(words[-1].lower) or kind_of([word.lower for word in words[1:]]))


def _chunk(sentence: list[Word]) -> Iterator[Chunk]:
    at = 0
    while at < len(sentence):
        word = sentence[at]
        titled = at > 0 and sentence[at - 1].lemma == "promote"  # "promoted to design lead"
        if titled and word.lower == "to" and sentence[at + 1].tag.startswith("VB"):
            sentence[at + 1].tag = "NN"
        infinitive = word.lower == "to" and _verb_follows(sentence, at + 1)
        if word.tag.startswith("VB") or word.tag == "MD" or infinitive:
            group, at = _verb_group(sentence, at + infinitive, infinitive)
            yield group
        elif word.tag == "PRP":
            yield Phrase([word], start=word.start)
            at += 1
        elif word.tag.startswith((*_NOMINAL, "DT", "PRP$")):
            phrase, at = _noun_phrase(sentence, at)
            yield phrase
        else:
            yield word
            at += 1


def _verb_follows(sentence: list[Word], at: int) -> bool:
    word = next((word for word in sentence[at : at + 3] if word.tag != "RB"), None)
    return word is not None and word.tag in ("VB", "VBP")


def _verb_group(sentence: list[Word], at: int, infinitive: bool) -> tuple[VerbGroup, int]:
    verbs: list[Word] = []
    adverbs: list[Word] = []
    end = at
    for place in range(at, len(sentence)):
        word = sentence[place]
        if word.tag == "RB" and word.lower not in ("here", "there"):
            adverbs.append(word)
            continue
        if verbs and verbs[-1].lemma == "be" and word.lower in _STATES:
            word.tag, word.lemma = "JJ", word.lower
        elif verbs and verbs[-1].lemma == "get" and word.lower in ("married", "engaged", "divorced"):
            word.tag, word.lemma = "VBN", {"married": "marry", "engaged": "engage", "divorced": "divorce"}[word.lower]
        if not (word.tag.startswith("VB") or word.tag == "MD") or (verbs and not _helps(verbs[-1], word)):
            break
        verbs.append(word)
        end = place + 1
    if not verbs:
        return VerbGroup(sentence[at], [], [], infinitive), at + 1
    return VerbGroup(verbs[-1], verbs[:-1], [a for a in adverbs if a.start < verbs[-1].start], infinitive), end


def _helps(helper: Word, verb: Word) -> bool:
    if helper.lemma == "get":
        return verb.tag in ("VBN", "VBD") and verb.lemma != "be"
    if helper.lemma == "do":
        return verb.tag in ("VB", "VBP") and helper.tag != "VBG"
    if helper.lemma == "have":
        return verb.tag in ("VBN", "VBD") or verb.lower in ("come", "run", "become", "put", "cut")
    return helper.tag == "MD" or (helper.lemma == "be" and verb.lower not in ("is", "was", "are", "am"))


def _noun_phrase(sentence: list[Word], at: int) -> tuple[Phrase, int]:
    first = sentence[at]
    determiner = first.lower if first.tag == "DT" else ""
    owner = Phrase([first], start=first.start) if first.tag == "PRP$" else None
    at += bool(determiner or owner)
    words: list[Word] = []
    while at < len(sentence) - 1:
        word, after = sentence[at], sentence[at + 1]
        if word.tag == "POS" and words:
            owner, determiner, words = Phrase(words, determiner, owner, start=first.start, possesses=True), "", []
        elif word.tag.startswith(_NOMINAL) and not (words and _starts_anew(words, word)):
            words.append(word)
        elif words and _joins(words[-1], word, after):
            words.append(word)
        elif word.tag == "DT" and determiner == "all" and not words:
            determiner = word.lower
        elif word.tag == "PRP$" and determiner == "all" and not words:
            determiner, owner = "", Phrase([word], start=word.start)
        elif word.tag == "RB" and (word.lower == "ever" or not words) and (determiner or owner) and after.tag.startswith(_NOMINAL):
            pass
        elif word.tag == "VBG" and words and (determiner or owner or words[-1].name) and after.tag.startswith("NN") and not after.name and after.lemma in ("club", "class", "lesson", "team", "group", "app", "test", "tool", "software", "system", "project"):
            words.append(word)
        else:
            break
        at += 1
    if not words:
        return owner or Phrase([first], start=first.start), at
    return Phrase(words, determiner, owner, start=first.start), at


def _starts_anew(words: list[Word], word: Word) -> bool:
    """An adjective after a noun is said of it, and two languages in a row are a list with no comma."""
    kind, pair = MEMBERS.get(word.lower), f"{words[-1].lower} {word.lower}"
    if kind and kind.type in ("language", "medicine", "subscription") and MEMBERS.get(words[-1].lower) is kind and pair not in MEMBERS:
        return True
    return word.lower in ("allergic", "due", "fluent", "gone", "dead", "booked") and words[-1].tag.startswith(("NN", "CD"))


def _joins(before: Word, word: Word, after: Word) -> bool:
    if word.lower == "&":
        return after.tag.startswith("NN") and before.tag.startswith("NN")
    if word.lower == "of" and before.lower in ("head", "director", "vp", "university", "bank", "chief"):
        return after.tag.startswith("NN")
    return word.lower in CLASSES["name_joiner"] and before.name and after.name and after.text[:1].isupper()


def _appose(found: list[Chunk]) -> list[Chunk]:
    """Join a description to the name or the list that spells it out."""
    at = 0
    while at < len(found) - 2:
        first, second, third = found[at : at + 3]
        if isinstance(first, Phrase) and isinstance(second, Phrase) and first.is_name and first.bare and not second.bare and not second.pronoun:
            if second.determiner in ("", "the") and _describes(second, first) and (_opens(found, at) or second.determiner):  # "Ana my cousin"
                second.alias, second.start = first, first.start
                del found[at]
                continue
        if isinstance(first, Phrase) and isinstance(second, Word) and second.tag in ("TIME", "RB") and getattr(third, "tag", "") in (",", ":", ";"):
            # "A new teacher this year, Mr Lee": step over the time to see whether a name follows.
            name = found[at + 3] if at + 4 < len(found) else None
            if isinstance(name, Phrase) and not name.pronoun and not first.pronoun and (_describes(first, name) or _narrows(first, name)):
                if isinstance(after_name := found[at + 4], Word) or isinstance(after_name, VerbGroup) and after_name.verb.lower in ("called", "named"):
                    found.insert(at, found.pop(at + 1))
                    at += 1
        phrase, link, other = found[at : at + 3]
        at += 1
        if not isinstance(phrase, Phrase) or not isinstance(other, Phrase) or phrase.pronoun or other.pronoun:
            continue
        called = isinstance(link, VerbGroup) and link.verb.lower in ("called", "named") and not link.auxiliaries
        mark = link.tag if isinstance(link, Word) else ""
        if not called and mark not in (",", ":", "(", ";"):
            continue
        listed, stop = _list_at(found, at + 1)
        closes = isinstance(found[at + 2], Word) and (found[at + 2].tag in (",", ")", ".", ";", "IN", "TIME", "CC", "RB", "WH"))  # type: ignore[union-attr]
        if mark and _narrows(phrase, other):
            other.start = phrase.start
            del found[at - 1 : at + 1]
            at -= 1
            continue
        if phrase.plural and (called or _spells_out(phrase, listed, mark)):
            phrase.members = listed
            for member in listed:
                member.group = phrase
        elif called or (_describes(phrase, other) and (closes or mark == ":")):
            joint, rest = found[at + 2], found[at + 3] if at + 4 < len(found) else None
            titled = called and not role_of(phrase.lowers[-1]) and not (phrase.kind and phrase.kind.type == "pet")
            if titled and isinstance(joint, Word) and joint.lower == "and" and isinstance(rest, Phrase) and rest.is_name and isinstance(found[at + 4], Word):
                other.words += [joint, *rest.words]  # "a podcast called Salt and Circuit"
                del found[at + 2 : at + 4]
            phrase.alias, stop = other, at + 2
        elif phrase.is_name and closes and mark in (",", "(") and _describes(other, phrase) and not phrase.alias:
            other.alias, other.start, found[at - 1], stop = phrase, phrase.start, other, at + 2
        else:
            continue
        after, following = found[stop], found[stop + 1] if stop + 1 < len(found) else None
        paired = isinstance(after, Word) and (after.tag == ")" or (after.tag == "," and isinstance(following, VerbGroup) and _opens(found, at - 1)))
        del found[at : stop + paired]
    return found


def _opens(found: list[Chunk], at: int) -> bool:
    return at == 0 or (isinstance(before := found[at - 1], Word) and before.tag != "IN")


def _list_at(found: list[Chunk], at: int) -> tuple[list[Phrase], int]:
    listed: list[Phrase] = []
    stop = at
    while at < len(found) - 1 and isinstance(phrase := found[at], Phrase) and not phrase.pronoun:
        if listed and (isinstance(found[at + 1], VerbGroup) or phrase.bare != listed[0].bare or isinstance(found[at + 1], Phrase)):
            break
        listed.append(phrase)
        at = stop = at + 1
        while isinstance(gap := found[at], Word) and at < len(found) - 1 and (gap.lower in (",", "and", "&", "(", ")")):
            at += 1
            if gap.lower == "(":  # "Leila (9) and Omar (6)"
                at = next((n for n in range(at, len(found)) if getattr(found[n], "tag", "") == ")"), at)
        if at == stop:
            break
    return listed, stop


def _spells_out(plural: Phrase, listed: list[Phrase], mark: str) -> bool:
    last = plural.words[-1].lower
    if not (role_of(last) or plural.kind or mark == ":"):
        return False
    named = all(member.bare for member in listed) and any(member.is_name for member in listed)
    return len(listed) > 1 and (plural.count == len(listed) or (named and plural.determiner != "no" and mark != ";") or (mark == ":" and plural.count is not None))


def _narrows(general: Phrase, particular: Phrase) -> bool:
    """Whether "a dog, a beagle" is one animal."""
    kind = general.kind
    generic = kind is not None and kind.type == "pet" and kind_named(general.lowers[-1]) is not None and not general.plural
    return generic and particular.kind is kind and particular.indefinite and not kind_named(particular.lowers[-1])


def _describes(description: Phrase, name: Phrase) -> bool:
    """Whether "my manager, Ana" or "a new car, a Kia" is one thing."""
    words = description.core
    if description.alias or description.plural or any(word.name for word in words[1:]) or description.is_name:
        return False
    kind = description.kind
    if role_of(words[-1].lower) or role_of(" ".join(word.lower for word in words[-2:])):
        return name.is_name and name.bare and not name.kind
    if words[-1].lower in ("employer", "client", "company", "someone"):
        return name.is_name and name.bare
    if kind and kind.type == "pet":
        return name.bare and len(name.words) <= 2 and not name.adjectival and not name.kind
    if kind and kind.brands and any(kind_named(form) for form in singulars(words[-1].lower)):
        return name.kind.type == kind.type and name.is_name if name.kind else name.is_name
    titled = bool(kind and kind.type in ("business", "project", "occupation", "school", "club"))
    return titled and name.is_name and name.bare and not name.kind and (kind is not None and (kind.type != "occupation" or description.owner is not None or "new" in description.lowers or name.words[-1].entity == "PERSON"))
