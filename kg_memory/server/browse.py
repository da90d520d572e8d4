"""The routes that only the page uses. They change with it, and are no part of the public API."""

from __future__ import annotations

from fastapi import APIRouter
from pydantic import BaseModel, Field

from kg_memory import Fact
from kg_memory.server import browse_fact, browse_scene
from kg_memory.server.access import TheMemory, TheUser
from kg_memory.server.schemas import Body, Text, Time

router = APIRouter(prefix="/browse")

_PROPOSALS = 20


class SceneQuery(Body):
    centre: Text | None = None
    opened: list[Text] = Field([], max_length=100)
    pinned: list[Text] = Field([], max_length=100)
    relations: list[Text] = Field([], max_length=1000)
    limit: int = Field(60, ge=1, le=600)
    known_at: Time | None = None


class NameQuery(Body):
    text: Text


class Proposals(BaseModel):
    total: int
    facts: list[Fact]


@router.post("/scene")
def scene(body: SceneQuery, memory: TheMemory, user: TheUser) -> browse_scene.Scene:
    view = memory._engine.view(user, known_at=body.known_at)
    return browse_scene.scene(view, memory.stats(user).facts, **body.model_dump(exclude={"known_at"}))


@router.post("/find")
def find(body: NameQuery, memory: TheMemory, user: TheUser) -> list[browse_scene.Node]:
    return browse_scene.find(memory._engine.view(user), body.text)


@router.get("/relations")
def relations(memory: TheMemory, user: TheUser) -> list[browse_scene.RelationCount]:
    return browse_scene.relation_counts(memory._engine.view(user))


@router.get("/facts/{fact_id}")
def fact(fact_id: Text, memory: TheMemory, user: TheUser, known_at: Time | None = None) -> browse_fact.Dossier:
    return browse_fact.dossier(memory._engine.view(user, known_at=known_at), fact_id)


@router.get("/proposals")
def proposals(memory: TheMemory, user: TheUser) -> Proposals:
    waiting = memory.proposals(user)
    return Proposals(total=len(waiting), facts=waiting[:_PROPOSALS])
