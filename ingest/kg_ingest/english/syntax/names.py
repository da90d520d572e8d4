"""Which words are names, and which have lost an apostrophe. This comes before tagging."""

from __future__ import annotations

from kg_ingest.english.lexicon import CLASSES, IRREGULAR, MEMBERS, NUMBERS, ROLES, kind_named, kind_of_member, role_of
from kg_ingest.english.syntax.dictionary import AUXILIARIES, BREAKS, FIXED, PREDICATES, SUBJECTS, is_ordinary, lemmas
from kg_ingest.english.tokens import Word

_PERSONAL_VERBS = frozenset(
    {
        "lives",
        "works",
        "owns",
        "joined",
        "reports",
        "leads",
        "manages",
        "studies",
        "resigned",
        "married",
        "teaches",
        "took",
    }
)


def _may_be_anyone(word: str) -> bool:
    return (
        not (role_of(word) or kind_named(word) or kind_of_member(word) or word in CLASSES["vague"])
        and "ADV" not in lemmas(word)
        and word not in IRREGULAR
        and not word.endswith("ed")
    )


def mark_names(sentence: list[Word]) -> None:
    shouting = all(word.text.isupper() for word in sentence if word.text.isalpha()) and len(sentence) > 3
    # Someone who capitalises names has not left one in lower case.
    cased = not shouting and any(word.text.istitle() and len(word.text) > 1 and not word.time for word in sentence[1:])
    for at, word in enumerate(sentence):
        if word.tag or not any(map(str.isalpha, word.text)) or word.lower in ("i", "'s") or word.lower in AUXILIARIES:
            continue
        first = at == 0 or sentence[at - 1].lower in (":", "(", ";")
        capital = word.text != word.text.lower() and not shouting and word.text.lower().rstrip(".") == word.lower
        if word.lower in FIXED:
            in_title = (
                at > 0
                and sentence[at - 1].name
                and sentence[at - 1].text.istitle()
                and word.lower not in CLASSES["pronoun"] | CLASSES["wh"]
            )
            word.name = capital and not first and word.text.istitle() and (in_title or word.lower in ("will", "may"))
        elif word.lower in CLASSES["honorific"]:
            word.name = word.lower not in ("miss", "coach", "professor") or (
                capital and sentence[at + 1].text.istitle()
            )
        elif capital and not first:
            emphasis = word.text.isupper() and is_ordinary(word.lower) and len(word.text) > 3
            word.name = not emphasis and not (word.lower in ROLES and sentence[at - 1].text.islower())
        else:
            follows = sentence[at + 1] if at + 1 < len(sentence) else word
            titled = capital and follows.text.istitle() and follows.lower not in FIXED and not follows.tag
            plain = ("VERB" in lemmas(word.lower) and word.lower != "project") or role_of(word.lower)
            given = word.lower in CLASSES["given_name"] and "VERB" not in lemmas(word.lower)
            after_title = at > 0 and sentence[at - 1].lower in CLASSES["honorific"] and sentence[at - 1].name
            acts = (
                (first or sentence[at - 1].lower in BREAKS)
                and follows.lower in _PERSONAL_VERBS
                and _may_be_anyone(word.lower)
            )
            word.name = not is_ordinary(word.lower) or (titled and not plain) or given or after_title or acts
            named_role = at > 0 and word.lower in CLASSES["given_name"] and role_of(sentence[at - 1].lower) is not None
            word.name = word.name or (
                named_role and not cased and follows.lower not in ("a", "an", "the", "to", "be", "me")
            )
            word.name = word.name and not (cased and word.text.islower() and word.lower not in MEMBERS)
            word.name = word.name and not (
                word.text.islower() and len(word.lower) > 7 and word.lower.endswith(("ed", "ly", "ness", "tion"))
            )


def _is_of(noun: str, after: Word) -> bool:
    """Whether what follows gives the noun a value: "phones an iPhone", "deadlines Friday"."""
    kind = kind_named(noun)
    if after.time:
        return noun in ("birthday", "deadline", "wedding", "demo", "launch", "exam") and after.time.role != "recurring"
    return (bool(kind and kind.brands) or noun in ("rent", "job", "address")) and after.lower in ("a", "an", "now")


def restore_apostrophes(sentence: list[Word]) -> None:
    """Split off the "s" that should have had an apostrophe: "my sons birthday", "dads in hospital"."""
    for at in range(len(sentence) - 2, -1, -1):
        word, after = sentence[at], sentence[at + 1]
        base = word.lower[:-1]
        if word.lower == "its":
            if (
                after.lower in FIXED
                or after.tag
                or at == 0
                or sentence[at - 1].lower in BREAKS | {"and", "but", "so"}
                or after.name
            ):
                sentence[at : at + 1] = [Word("it", "it", word.start, word.end), Word("'s", "'s", word.end, word.end)]
            continue
        if (
            word.tag
            or not word.lower.endswith("s")
            or word.lower.endswith("ss")
            or len(base) < 3
            or word.lower in FIXED
        ):
            continue
        if word.lower in AUXILIARIES or (after.lower in AUXILIARIES and after.lower != "been") or after.lower == "'s":
            continue
        counted = at > 0 and (
            sentence[at - 1].lower in NUMBERS
            or sentence[at - 1].lower[:1].isdigit()
            or sentence[at - 1].lower in ("no", "both")
        )
        unknown = (
            word.name and word.text.islower() and word.lower not in CLASSES["name_in_s"] and word.lower not in MEMBERS
        )
        person = (base in ROLES and base not in ("parent", "kid", "twin", "folk")) and not counted
        near = sentence[max(at - 2, 0) : at]
        near = [] if near and near[-1].lower in BREAKS else near
        opens = all(w.lower in FIXED or w.lower in BREAKS or w.lower in ROLES for w in near)
        opens = opens and (at == 0 or FIXED.get(sentence[at - 1].lower) != "IN")
        owned = after.lower in CLASSES["property_noun"] or after.lower in (
            "birthday",
            "job",
            "wedding",
            "school",
            "teacher",
            "car",
            "house",
            "dog",
            "cat",
        )
        noun_next = owned or role_of(after.lower) is not None or (person and "NOUN" in lemmas(after.lower))
        noun = (
            ("NOUN" in lemmas(base) or base in MEMBERS)
            and not counted
            and after.lower in PREDICATES - {"a", "an", "now", "off", "not", "still"}
        )
        verb_like = "VERB" in lemmas(base) and at > 0 and sentence[at - 1].lower in SUBJECTS
        if verb_like or (at and sentence[at - 1].lower in ("its", "is", "'s", "not", "meant")):
            continue
        if (
            (
                (person or unknown)
                and opens
                and (
                    after.lower in PREDICATES
                    or after.lower in ("in", "at", "on")
                    or after.lower.endswith(("ing", "ed"))
                )
            )
            or (noun and opens)
            or (base == "name" and after.lower not in FIXED)
            or (opens and _is_of(base, after))
        ):
            tag = ""
        elif (
            (person or (unknown and (opens or role_of(after.lower))))
            and noun_next
            and after.lower not in FIXED
            and not after.name
        ):
            tag = "POS!"
        else:
            continue
        stem = Word(word.text[:-1], base, word.start, word.end - 1, name=word.name and not is_ordinary(base))
        sentence[at : at + 1] = [stem, Word("'s", "'s", word.end - 1, word.end, tag=tag)]
