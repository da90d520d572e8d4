"""The routes under /v1. Each is one call of `Memory`, for the user whom `access` allows."""

from __future__ import annotations

import io
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Query, Response
from fastapi.security import HTTPBearer

from kg_memory import Answer, Changes, Fact, Job, Memory, NotFoundError, Recall, Reflection, Stats
from kg_memory.arguments import checked_name
from kg_memory.server import schemas
from kg_memory.server.access import TheMemory, TheToken, TheUser, known_parameters
from kg_memory.server.errors import RESPONSES
from kg_memory.server.paging import CURSOR, page
from kg_memory.server.schemas import Text, Time
from kg_memory.transfer import exporting

# The gate has checked the token by now. This puts it in the OpenAPI document.
_bearer = HTTPBearer(auto_error=False, description="From `kg-memory create-token`.")
router = APIRouter(prefix="/v1", responses=RESPONSES, dependencies=[Depends(_bearer), Depends(known_parameters)])

View = Annotated[schemas.Viewpoint, Depends(schemas.viewpoint)]
Limit = Annotated[int, Query(ge=1, le=1000)]
Cursor = Annotated[str | None, Query(pattern=CURSOR, description="The `next_cursor` of the page before.")]
History = Annotated[bool, Query(description="Also what has ended, is planned or was retracted.")]
Format = Literal["jsonl", "graphml", "csv", "markdown"]

_EXPORTS = {
    "jsonl": ("jsonl", "application/jsonl"),
    "graphml": ("graphml", "application/graphml+xml"),
    "csv": ("csv", "text/csv"),
    "markdown": ("md", "text/markdown"),
}


@router.post("/episodes")
def add(body: schemas.NewEpisodes, memory: TheMemory, user: TheUser) -> Changes:
    """Store a message or a conversation, and the facts in it."""
    return memory.add(**body.model_dump(), user_id=user)


@router.get("/episodes")
def list_episodes(
    memory: TheMemory,
    user: TheUser,
    session_id: Text | None = None,
    known_at: Time | None = None,
    limit: Limit = 100,
    cursor: Cursor = None,
) -> schemas.EpisodePage:
    """The stored messages, oldest first."""
    items, following = page(memory.episodes(user, session_id=session_id, known_at=known_at), limit, cursor)
    return schemas.EpisodePage(items=items, next_cursor=following)


@router.delete("/episodes/{episode_id}", status_code=204)
def forget_episode(episode_id: str, memory: TheMemory, user: TheUser) -> None:
    """Erase a message and what was learnt from it, for good."""
    if not _is_episode(memory, episode_id, user):
        raise NotFoundError(f"This user has no episode {episode_id!r}.")
    memory.forget(episode_id, user)


@router.post("/jobs", status_code=202)
def add_async(body: schemas.NewEpisodes, memory: TheMemory, user: TheUser) -> Job:
    """Store messages now, and their facts in the background."""
    return memory.add_async(**body.model_dump(), user_id=user)


@router.get("/jobs")
def list_jobs(memory: TheMemory, user: TheUser, limit: Limit = 100, cursor: Cursor = None) -> schemas.JobPage:
    """The jobs that are pending or have failed."""
    items, following = page(memory.jobs(user), limit, cursor)
    return schemas.JobPage(items=items, next_cursor=following)


@router.post("/jobs/{job_id}/retry")
def retry(job_id: str, memory: TheMemory, user: TheUser) -> Changes:
    """Extract a job's messages now."""
    return memory.retry(job_id, user)


@router.post("/facts")
def add_fact(body: schemas.NewFact, memory: TheMemory, user: TheUser) -> Changes:
    """Store one fact as given."""
    return memory.add_fact(**body.model_dump(), user_id=user)


@router.get("/facts")
def list_facts(
    memory: TheMemory,
    user: TheUser,
    view: View,
    subject: Text | None = None,
    relation: Text | None = None,
    history: History = False,
    hidden: Annotated[bool, Query(description="Also the hidden ones.")] = False,
    limit: Limit = 100,
    cursor: Cursor = None,
) -> schemas.FactPage:
    """What holds now, in timeline order."""
    facts = memory.get_all(user, subject=subject, relation=relation, history=history, hidden=hidden, **view)
    items, following = page(facts, limit, cursor)
    return schemas.FactPage(items=items, next_cursor=following)


@router.get("/facts/{fact_id}")
def get_fact(
    fact_id: str, memory: TheMemory, user: TheUser, ref_date: Time | None = None, known_at: Time | None = None
) -> Fact:
    """The fact with this id, or the one that it has since become part of."""
    return memory.get(fact_id, user, ref_date=ref_date, known_at=known_at)


@router.post("/facts/{fact_id}/update")
def update(fact_id: str, body: schemas.Update, memory: TheMemory, user: TheUser) -> Changes:
    """Close the fact, or with `correction` retract it, and learn the text in its place."""
    return memory.update(fact_id, **body.model_dump(), user_id=user)


@router.post("/facts/{fact_id}/hide")
def hide(fact_id: str, memory: TheMemory, user: TheUser) -> Changes:
    """Stop using a fact, and mask its words in the messages."""
    return memory.hide(fact_id, user)


@router.post("/facts/{fact_id}/restore")
def restore(fact_id: str, memory: TheMemory, user: TheUser) -> Changes:
    """Use a hidden fact again."""
    return memory.restore(fact_id, user)


@router.post("/facts/{fact_id}/approve")
def approve(fact_id: str, memory: TheMemory, user: TheUser) -> Changes:
    """Let a proposed fact count."""
    return memory.approve(fact_id, user)


@router.delete("/facts/{fact_id}", status_code=204)
def forget_fact(fact_id: str, memory: TheMemory, user: TheUser) -> None:
    """Erase a fact and the words that told it, for good."""
    if _is_episode(memory, fact_id, user):
        raise NotFoundError(f"This user has no fact {fact_id!r}.")
    memory.forget(fact_id, user)


@router.get("/proposals")
def list_proposals(memory: TheMemory, user: TheUser, limit: Limit = 100, cursor: Cursor = None) -> schemas.FactPage:
    """The facts that await approval."""
    items, following = page(memory.proposals(user), limit, cursor)
    return schemas.FactPage(items=items, next_cursor=following)


@router.post("/recall")
def recall(body: schemas.RecallQuery, memory: TheMemory, user: TheUser) -> Recall:
    """A dated block for a prompt, within a budget of tokens."""
    return memory.recall(**body.model_dump(), user_id=user)


@router.post("/ask")
def ask(body: schemas.Question, memory: TheMemory, user: TheUser) -> Answer:
    """An answer from the graph, with the facts that bear it out."""
    return memory.ask(**body.model_dump(), user_id=user)


@router.post("/search")
def search(body: schemas.SearchQuery, memory: TheMemory, user: TheUser) -> schemas.RowPage:
    """Facts and messages, best first."""
    # A deeper search ranks more candidates and so in another order. Every page must come from the same one.
    arguments = body.model_dump(exclude={"limit", "depth", "cursor"})
    rows = memory.search(**arguments, limit=max(body.depth, body.limit), user_id=user)
    items, following = page(rows, body.limit, body.cursor)
    return schemas.RowPage(items=items, next_cursor=following)


@router.get("/graph")
def graph(
    memory: TheMemory,
    user: TheUser,
    view: View,
    around: Annotated[Text | None, Query(description="An entity's name or id. By default, the whole graph.")] = None,
    hops: Annotated[int, Query(ge=1, le=6)] = 2,
    history: History = False,
    limit: Limit = 100,
    cursor: Cursor = None,
) -> schemas.GraphPage:
    """Facts as edges, with the entities that they join."""
    found = memory.graph(user, around=around, hops=hops, history=history, **view)
    facts = sorted((Fact.model_construct(**data) for *_, data in found.edges(data=True)), key=lambda fact: fact.id)
    items, following = page(facts, limit, cursor)
    ends = dict.fromkeys(id_ for fact in items for id_ in (fact.subject_id, fact.object_id))
    entities = [schemas.Entity(id=id_, **found.nodes[id_]) for id_ in ends]
    return schemas.GraphPage(items=items, entities=entities, next_cursor=following)


@router.post("/reflect")
def reflect(memory: TheMemory, user: TheUser, body: schemas.Reflect | None = None) -> Reflection:
    """Merge what is surely the same, and list what needs a person."""
    return memory.reflect(user, dry_run=body is not None and body.dry_run)


@router.post("/merge")
def merge_entities(body: schemas.Merge, memory: TheMemory, user: TheUser) -> Changes:
    """Make two entities one."""
    return memory.merge_entities(**body.model_dump(), user_id=user)


@router.post("/undo")
def undo(body: schemas.Undo, memory: TheMemory, user: TheUser) -> Changes:
    """Take back what a merge or a reflection did."""
    return memory.undo(body.undo_id, user)


@router.get("/status")
def status(memory: TheMemory, user: TheUser) -> Stats:
    """The user's counts, with the messages that await extraction or failed it."""
    return memory.stats(user)


@router.get("/me")
def me(memory: TheMemory, token: TheToken) -> schemas.Me:
    """The caller's token and, for a user's token, their memory in brief."""
    if token.user_id is None:
        return schemas.Me(token=token)
    return schemas.Me(token=token, profile=memory.profile(token.user_id), stats=memory.stats(token.user_id))


@router.get("/export", response_class=Response, responses={200: {"content": {t: {} for _, t in _EXPORTS.values()}}})
def export(memory: TheMemory, user: TheUser, format: Format = "jsonl") -> Response:
    """All of the user's memory, as a download. `jsonl` is a backup that `kg-memory import` restores."""
    view, out = memory._engine.view(user), io.StringIO(newline="")  # in a file, a crash would leave a copy behind
    if not view.reader.head().version:  # a mistyped id must not pass for an empty backup
        raise NotFoundError("Nothing is stored for this user.")
    exporting.write(view, memory._engine.store, out, format)
    suffix, media_type = _EXPORTS[format]
    return Response(out.getvalue(), 200, {"content-disposition": f'attachment; filename="memory.{suffix}"'}, media_type)


@router.delete("/user", status_code=204)
def delete_user(memory: TheMemory, user: TheUser) -> None:
    """Erase all of the user's memory, for good."""
    memory.delete_user(user)


def _is_episode(memory: Memory, id_: str, user: str) -> bool:
    """`forget` takes either kind of id. A route erases only the kind that it names."""
    return bool(memory._engine.store.reader(user).episodes(ids=[checked_name(id_, "id")]))
