"""The conversations in ChatGPT's and Claude's data exports. Only the branch that the user last saw is read."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from datetime import UTC, datetime
from typing import Any

from kg_ingest.readers.items import Format, Item, Message, Problem, RecordError, Skip
from kg_ingest.readers.rows import is_blank, role_of
from kg_ingest.readers.times import Dates

Fields = Mapping[str, Any]

_OTHER_BRANCH = "on a branch that was edited or regenerated"
_NOT_SPEECH = "system, tool or hidden message"
# ChatGPT marks citations, and names that it links, with private-use characters.
_LINKED_NAME = re.compile('\ue200entity\ue202\\["[^"]*", ?"([^"]*)"[^\ue200\ue201]*\ue201')
_MARKUP = re.compile("\ue200[^\ue200\ue201]*\ue201|[\ue203-\ue206]|【\\d[^【】†]*†[^【】]*】")
_PLACEHOLDER = re.compile(r"```\s*This block is not supported on your current device yet\.\s*```")


def chatgpt(conversation: Fields, where: str, dates: Dates) -> Iterator[Item]:
    yield Format("ChatGPT")
    mapping = conversation.get("mapping") or {}
    if not isinstance(mapping, dict):
        raise RecordError("its mapping is not an object")
    nodes = {id_: node for id_, node in mapping.items() if isinstance(node, dict)}
    messages = {id_: node["message"] for id_, node in nodes.items() if isinstance(node.get("message"), dict)}
    if not messages:
        yield Skip("empty conversation")
        return
    if conversation.get("is_do_not_remember"):
        yield from [Skip("marked as not to be remembered")] * len(messages)
        return
    parents = {str(child): id_ for id_, node in nodes.items() for child in _list(node.get("children"))}
    parents |= {id_: str(node["parent"]) for id_, node in nodes.items() if node.get("parent")}
    times = {id_: _time(message.get("create_time"), where, dates) for id_, message in messages.items()}
    branch = _branch(list(nodes), parents, conversation.get("current_node"), times)
    live = [id_ for id_ in branch if id_ in messages]
    yield from [Skip(_OTHER_BRANCH)] * (len(messages) - len(live))
    turns = [(id_, messages[id_], times[id_]) for id_ in live]
    started = conversation.get("create_time") or conversation.get("update_time")
    title = conversation.get("title")
    name = conversation.get("conversation_id") or conversation.get("id") or f"{started or title}-{branch[0]}"
    yield from _messages("chatgpt", name, title, turns, _time(started, where, dates), where)


def _chatgpt_turn(message: Fields) -> tuple[str, str] | Skip:
    content, metadata = _dict(message.get("content")), _dict(message.get("metadata"))
    role = role_of(_dict(message.get("author")).get("role") or message.get("role") or "system")
    if (
        role == "system"
        or content.get("content_type", "text") not in ("text", "multimodal_text")
        or message.get("recipient") not in (None, "all")
        or message.get("channel") in ("analysis", "commentary")
        or metadata.get("is_visually_hidden_from_conversation")
        or metadata.get("is_user_system_message")
    ):
        return Skip(_NOT_SPEECH)
    parts = _list(content.get("parts")) or [content.get("text") or message.get("content")]
    spoken = (
        part.get("text") if _dict(part).get("content_type", "text") in ("audio_transcription", "text") else None
        for part in (part if isinstance(part, dict) else {"text": part} for part in parts)
    )
    text = "\n".join(part for part in spoken if isinstance(part, str) and part.strip())
    return role, _MARKUP.sub("", _LINKED_NAME.sub(r"\1", text))


def claude(conversation: Fields, where: str, dates: Dates) -> Iterator[Item]:
    yield Format("Claude")
    listed = conversation.get("chat_messages") or []
    if not isinstance(listed, list) or not all(isinstance(message, dict) for message in listed):
        raise RecordError("its chat_messages are not a list of objects")
    if not listed:
        yield Skip("empty conversation")
        return
    messages: dict[str, Fields] = {}
    parents: dict[str, str] = {}
    for place, message in enumerate(listed):
        id_ = str(message.get("uuid") or place)
        id_ = f"{id_}-{place}" if id_ in messages else id_
        # An older export has no parents, and lists one branch in order.
        parents[id_] = str(message.get("parent_message_uuid") or next(reversed(messages), ""))
        messages[id_] = message
    # A parent that is missing, and is not the root, is a hole in the export: the talk goes on from the turn before.
    root = parents[next(iter(messages))]
    for before, id_ in zip(messages, list(messages)[1:], strict=False):
        if parents[id_] not in messages and parents[id_] != root and not parents[id_].startswith("00000000-"):
            parents[id_] = before
    times = {id_: _time(message.get("created_at"), where, dates) for id_, message in messages.items()}
    live = _branch(list(messages), parents, conversation.get("current_leaf_message_uuid"), times)
    yield from [Skip(_OTHER_BRANCH)] * (len(messages) - len(live))
    turns = [(id_, messages[id_], times[id_]) for id_ in live]
    started = conversation.get("created_at")
    name = conversation.get("uuid") or f"{started or conversation.get('name')}-{live[0]}"
    yield from _messages("claude", name, conversation.get("name"), turns, _time(started, where, dates), where)


def _claude_turn(message: Fields) -> tuple[str, str] | Skip:
    if (role := role_of(message.get("sender") or message.get("role"))) == "system":
        return Skip(_NOT_SPEECH)
    # `text` joins all the blocks, thoughts and injected memory among them, so it serves only where there are none.
    blocks = _list(message.get("content")) or [{"text": message.get("text") or message.get("content")}]
    spoken = [_dict(block).get("text") for block in blocks if _dict(block).get("type", "text") == "text"]
    text = "\n\n".join(part.strip() for part in spoken if isinstance(part, str) and part.strip())
    return role, _PLACEHOLDER.sub("", text)


def _branch(
    ids: list[str], parents: Mapping[str, str], current: object, times: Mapping[str, datetime | None]
) -> list[str]:
    """From the root to the current node, or to the newest leaf where the file names none."""
    known = set(ids)
    if not isinstance(current, str) or current not in known:
        inner = set(parents.values())
        if known.isdisjoint(inner):
            return ids
        leaves = [id_ for id_ in reversed(ids) if id_ not in inner] or ids[-1:]
        current = max(leaves, key=_stamp(times))
    branch: dict[str, None] = {}
    while current in known and current not in branch:
        branch[current] = None
        current = parents.get(current, "")
    return list(reversed(branch))


def _stamp(times: Mapping[str, datetime | None]) -> Callable[[str], float]:
    return lambda id_: at.replace(tzinfo=at.tzinfo or UTC).timestamp() if (at := times.get(id_)) else 0


def _messages(
    source: str,
    name: object,
    title: object,
    turns: list[tuple[str, Fields, datetime | None]],
    started: datetime | None,
    where: str,
) -> Iterator[Message | Skip | Problem]:
    """A turn with no time takes that of the turn before it, else the conversation's."""
    metadata = {"source": source} | ({"title": title[:200]} if isinstance(title, str) and title else {})
    at = started or next((time for _, _, time in turns if time), None)
    for id_, fields, time in turns:
        at, place = time or at, f"{where}, message {id_[:40]}"
        try:
            turn = (_chatgpt_turn if source == "chatgpt" else _claude_turn)(fields)
        except RecordError as error:
            yield Problem(place, str(error))
            continue
        if isinstance(turn, Skip):
            yield turn
        elif not turn[1].strip():
            yield Skip("no text")
        else:
            role, text = turn
            yield Message(
                place, (source, name, id_), text.strip(), role, at=at,
                session=f"{source}:{name}", metadata=metadata, unique=True, threaded=True,
            )  # fmt: skip


def _time(value: object, where: str, dates: Dates) -> datetime | None:
    if not value or is_blank(value):
        return None
    if isinstance(value, int | float) and 0 < value < 1e11:
        return datetime.fromtimestamp(value, UTC)
    return dates.moment(value, where)


def _dict(value: object) -> Fields:
    return value if isinstance(value, dict) else {}


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []
