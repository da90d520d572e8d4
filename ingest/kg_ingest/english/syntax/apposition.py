"""Join a description to the name or the list that spells it out: "my manager, Ana", "two cats, Miso and Bo"."""

from __future__ import annotations

from kg_ingest.english.lexicon import kind_named, role_of, singulars
from kg_ingest.english.syntax.phrases import Chunk, Phrase, VerbGroup
from kg_ingest.english.tokens import Word


def appose(found: list[Chunk]) -> list[Chunk]:
    """Join a description to the name or the list that spells it out."""
    at = 0
    while at < len(found) - 2:
        first, second, third = found[at : at + 3]
        if (
            isinstance(first, Phrase)
            and isinstance(second, Phrase)
            and first.is_name
            and first.bare
            and not second.bare
            and not second.pronoun
        ):
            if (
                second.determiner in ("", "the")
                and _describes(second, first)
                and (_opens(found, at) or second.determiner)
            ):  # "Ana my cousin"
                second.alias, second.start = first, first.start
                del found[at]
                continue
        if (
            isinstance(first, Phrase)
            and isinstance(second, Word)
            and second.tag in ("TIME", "RB")
            and getattr(third, "tag", "") in (",", ":", ";")
        ):
            # "A new teacher this year, Mr Lee": step over the time to see whether a name follows.
            name = found[at + 3] if at + 4 < len(found) else None
            if (
                isinstance(name, Phrase)
                and not name.pronoun
                and not first.pronoun
                and (_describes(first, name) or _narrows(first, name))
            ):
                if isinstance(after_name := found[at + 4], Word) or (
                    isinstance(after_name, VerbGroup) and after_name.verb.lower in ("called", "named")
                ):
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
        after = found[at + 2]
        closes = isinstance(after, Word) and after.tag in (",", ")", ".", ";", "IN", "TIME", "CC", "RB", "WH")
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
            if (
                titled
                and isinstance(joint, Word)
                and joint.lower == "and"
                and isinstance(rest, Phrase)
                and rest.is_name
                and isinstance(found[at + 4], Word)
            ):
                other.words += [joint, *rest.words]  # "a podcast called Salt and Circuit"
                del found[at + 2 : at + 4]
            phrase.alias, stop = other, at + 2
        elif phrase.is_name and closes and mark in (",", "(") and _describes(other, phrase) and not phrase.alias:
            other.alias, other.start, found[at - 1], stop = phrase, phrase.start, other, at + 2
        else:
            continue
        after, following = found[stop], found[stop + 1] if stop + 1 < len(found) else None
        paired = isinstance(after, Word) and (
            after.tag == ")" or (after.tag == "," and isinstance(following, VerbGroup) and _opens(found, at - 1))
        )
        del found[at : stop + paired]
    return found


def _opens(found: list[Chunk], at: int) -> bool:
    return at == 0 or (isinstance(before := found[at - 1], Word) and before.tag != "IN")


def _list_at(found: list[Chunk], at: int) -> tuple[list[Phrase], int]:
    listed: list[Phrase] = []
    stop = at
    while at < len(found) - 1 and isinstance(phrase := found[at], Phrase) and not phrase.pronoun:
        if listed and (
            isinstance(found[at + 1], VerbGroup) or phrase.bare != listed[0].bare or isinstance(found[at + 1], Phrase)
        ):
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
    return len(listed) > 1 and (
        plural.count == len(listed)
        or (named and plural.determiner != "no" and mark != ";")
        or (mark == ":" and plural.count is not None)
    )


def _narrows(general: Phrase, particular: Phrase) -> bool:
    """Whether "a dog, a beagle" is one animal."""
    kind = general.kind
    generic = (
        kind is not None and kind.type == "pet" and kind_named(general.lowers[-1]) is not None and not general.plural
    )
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
    return (
        titled
        and name.is_name
        and name.bare
        and not name.kind
        and (
            kind is not None
            and (
                kind.type != "occupation"
                or description.owner is not None
                or "new" in description.lowers
                or name.words[-1].entity == "PERSON"
            )
        )
    )
