"""What other memory systems keep: the MCP reference server's graph, and mem0's sentences."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any

from kg_ingest.readers import rows
from kg_ingest.readers.items import Format, Item, Message, RecordError, Skip, Statement
from kg_ingest.readers.times import Dates

_THE_USER = ("default user", "user", "the user")
_ADVERB = r"(?:(?:also|always|never|often|still|now|just|usually|no longer|[a-z]+ly) )*"
_OPENING = re.compile(rf"(?i)({_ADVERB})([a-z]+?)(n['’]t)?( .*)", re.DOTALL)
_USER = re.compile(r"(?i)(?:the )?user(['’]s)? +")
_OWNED = re.compile(r"(?i)(?:(?:first |last |full )?name|age|birthday|favou?rite [a-z ]{1,30}?)(?: is | are |: )")
_FIRST_PERSON = {"is": "am", "has": "have", "does": "do"}
_COPULA = re.compile(r"\s+(?:is|are|was|were|has|have)\b")


def mcp_entity(record: Mapping[str, Any], where: str) -> Iterator[Item]:
    yield Format("MCP memory")
    name, observations = _entity(record.get("name")), record.get("observations") or []
    if not isinstance(observations, list):
        raise RecordError("its observations are not a list")
    if name != "me" and isinstance(kind := record.get("entityType"), str) and kind.strip():
        yield Statement(where, name, "is a", kind.replace("_", " "))
    for observation in observations:
        text = observation.get("content") if isinstance(observation, dict) else observation
        if not isinstance(text, str) or not (text := text.strip()):
            yield Skip("no text")
            continue
        said = first_person(text) if name == "me" else _about(name, text)
        yield Message(where, ("mcp", name), said, metadata={"source": "mcp", "entity": name}, unique=True)


def mcp_relation(record: Mapping[str, Any], where: str) -> Iterator[Item]:
    yield Format("MCP memory")
    if not isinstance(relation := record["relationType"], str):
        raise RecordError("its relationType is not text")
    yield Statement(where, _entity(record.get("from")), relation, _entity(record.get("to")))


def mem0_memory(record: Mapping[str, Any], where: str, dates: Dates) -> Iterator[Item]:
    """A memory's text is as of its last update, so a memory that has changed is a new message."""
    yield Format("mem0")
    if not isinstance(text := record["memory"], str):
        raise RecordError("its memory is not text")
    if not (text := text.strip()):
        yield Skip("no text")
        return
    updated = record.get("updated_at")
    at = rows.when(record, where, dates) if rows.is_blank(updated) else dates.moment(updated, where)
    role = "assistant" if "assistant" in (record.get("role"), record.get("attributed_to")) else "user"
    speaker, run, account = (rows.label(record.get(name)) for name in ("actor_id", "run_id", "user_id"))
    said = first_person(text) if role == "user" else text
    metadata = record["metadata"] if isinstance(record.get("metadata"), dict) else {}
    yield Message(where, ("mem0", record.get("id")), said, role, speaker, at, run, metadata, account, unique=True)


def first_person(note: str) -> str:
    """A note on the user as they would say it: "Lives in Oslo" and "User lives in Oslo" give "I live in Oslo"."""
    note = note.replace("\xa0", " ")
    user = _USER.match(note)
    rest = note[user.end() :] if user else note
    if (user and user[1]) or _OWNED.match(rest):
        return f"My {rest if user else rest[0].lower() + rest[1:]}"
    if not (verb := _opening_verb(rest)):
        return note
    adverbs, word, negation, tail = verb
    return f"I {adverbs}{_plain(word)}{negation}{tail}".replace("I amn't", "I am not")


def _about(name: str, note: str) -> str:
    note = note.replace("\xa0", " ")
    if verb := _opening_verb(note):
        return f"{name} {''.join(verb)}"
    if _OWNED.match(note):
        return f"{name}'s {note[0].lower()}{note[1:]}"
    return note if name.casefold() in note.casefold() else f"{name}: {note}"


def _opening_verb(note: str) -> tuple[str, str, str, str] | None:
    """The adverbs, verb, negation and rest of a note that has dropped its subject."""
    from lemminflect import getAllInflections, getAllLemmas

    if not (found := _OPENING.fullmatch(note)):
        return None
    word, negation, tail = found[2].lower(), "n't" if found[3] else "", found[4]
    forms = [getAllInflections(lemma, "VERB") for lemma in getAllLemmas(word, "VERB").get("VERB", ())]
    finite = any(word in form.get(tag, ()) for form in forms for tag in ("VBZ", "VBD"))
    # In "Books are a comfort" and "Miles is her son", the first word only looks like a verb.
    if word in ("is", "was", "has", "does", "can", "will", "would") or (finite and not _COPULA.match(tail)):
        return found[1].lower(), word, negation, tail
    return None


def _plain(verb: str) -> str:
    from lemminflect import getAllLemmas

    if verb in _FIRST_PERSON or verb == "was" or not verb.endswith("s"):
        return _FIRST_PERSON.get(verb, verb)
    return str(getAllLemmas(verb, "VERB")["VERB"][0])


def _entity(name: object) -> str:
    """The server's own prompt joins the words of a name with underscores, and calls the user default_user."""
    if not isinstance(name, str) or not name.strip():
        raise RecordError("an entity has no name")
    spaced = " ".join(name.replace("_", " ").split()) or name
    return "me" if spaced.casefold() in _THE_USER else spaced
