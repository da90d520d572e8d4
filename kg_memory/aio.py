"""The same memory for `asyncio`. Each call runs the one implementation in a worker thread."""

from __future__ import annotations

from collections.abc import Callable, Coroutine
from functools import wraps
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from kg_memory.config import Config
from kg_memory.memory import Memory

P = ParamSpec("P")
T = TypeVar("T")


def _threaded(
    method: Callable[Concatenate[Memory, P], T],
) -> Callable[Concatenate[AsyncMemory, P], Coroutine[Any, Any, T]]:
    @wraps(method)
    async def call(self: AsyncMemory, /, *args: P.args, **kwargs: P.kwargs) -> T:
        import asyncio

        return await asyncio.to_thread(method, self.sync, *args, **kwargs)

    return call


class AsyncMemory:
    """`Memory`, with every call awaited. A write that is cancelled still finishes, whole. `sync` is the `Memory`."""

    def __init__(self, config: Config | None = None, **settings: Any) -> None:
        self.sync = Memory(config, **settings)

    @property
    def config(self) -> Config:
        return self.sync.config

    add = _threaded(Memory.add)
    add_async = _threaded(Memory.add_async)
    flush = _threaded(Memory.flush)
    jobs = _threaded(Memory.jobs)
    retry = _threaded(Memory.retry)
    add_fact = _threaded(Memory.add_fact)
    recall = _threaded(Memory.recall)
    prompt_block = _threaded(Memory.prompt_block)
    search = _threaded(Memory.search)
    ask = _threaded(Memory.ask)
    get = _threaded(Memory.get)
    get_all = _threaded(Memory.get_all)
    episodes = _threaded(Memory.episodes)
    graph = _threaded(Memory.graph)
    profile = _threaded(Memory.profile)
    stats = _threaded(Memory.stats)
    users = _threaded(Memory.users)
    update = _threaded(Memory.update)
    hide = _threaded(Memory.hide)
    delete = _threaded(Memory.delete)
    restore = _threaded(Memory.restore)
    forget = _threaded(Memory.forget)
    delete_user = _threaded(Memory.delete_user)
    merge_entities = _threaded(Memory.merge_entities)
    reflect = _threaded(Memory.reflect)
    undo = _threaded(Memory.undo)
    proposals = _threaded(Memory.proposals)
    approve = _threaded(Memory.approve)
    approve_all = _threaded(Memory.approve_all)
    pause = _threaded(Memory.pause)
    resume = _threaded(Memory.resume)
    record_use = _threaded(Memory.record_use)
    check = _threaded(Memory.check)
    rebuild = _threaded(Memory.rebuild)
    import_file = _threaded(Memory.import_file)
    export = _threaded(Memory.export)
    close = _threaded(Memory.close)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
