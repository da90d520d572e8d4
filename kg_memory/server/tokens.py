"""Bearer tokens and the audit trail. Both live in the store, so every process on it sees the same ones."""

from __future__ import annotations

import hashlib
import secrets
from datetime import UTC, datetime
from typing import Literal

from pydantic import BaseModel

from kg_memory import InvalidInputError, Memory, NotFoundError
from kg_memory.arguments import checked_text, checked_user

Role = Literal["user", "application", "admin"]

_PREFIX = "kgm_"  # lets a secret scanner find a leaked token
_TOKENS, _AUDIT = "tokens", "audit"


class Token(BaseModel, frozen=True):
    """All that is kept of a token. Only a user's token has a `user_id`."""

    id: str
    role: Role
    user_id: str | None = None
    name: str = ""
    created_at: datetime


class AuditRecord(BaseModel, frozen=True):
    """Who reached whose memory, and why. `action` is a route's pattern, which holds no id or text."""

    at: datetime
    token_id: str
    token_name: str
    user_id: str
    action: str
    reason: str


class Tokens:
    def __init__(self, memory: Memory) -> None:
        self._store = memory._engine.store
        self._unstored: dict[str, Token] = {}

    def create(self, role: Role, user_id: str | None = None, name: str = "") -> tuple[str, Token]:
        """The secret, which cannot be had again, and the token's record."""
        secret, token = _mint(role, user_id, name)
        self._store.set_setting(_TOKENS, _digest(secret), token.model_dump_json())
        return secret, token

    def sign_in(self, user_id: str) -> str:
        """A user's secret that only this object knows, so that it ends with the server however that stops."""
        secret, token = _mint("user", user_id, "sign-in link")
        self._unstored[_digest(secret)] = token
        return secret

    def find(self, secret: str) -> Token | None:
        """Asks the store each time: a cache would let a revoked token live on."""
        digest = _digest(secret)
        if digest in self._unstored:
            return self._unstored[digest]
        stored = self._store.get_setting(_TOKENS, digest)
        return None if stored is None else Token.model_validate_json(stored)

    def all(self) -> list[Token]:
        found = map(Token.model_validate_json, self._store.settings(_TOKENS).values())
        return sorted(found, key=lambda token: token.created_at)

    def revoke(self, id_or_secret: str) -> Token:
        wanted = id_or_secret.strip()
        for digest, stored in self._store.settings(_TOKENS).items():
            token = Token.model_validate_json(stored)
            if wanted == token.id or _digest(wanted) == digest:
                self._store.set_setting(_TOKENS, digest, None)
                return token
        raise NotFoundError("This store has no such token. `kg-memory tokens` shows their ids.")

    def audit(self, token: Token, user_id: str, action: str, reason: str) -> None:
        now = datetime.now(UTC)
        record = AuditRecord(
            at=now, token_id=token.id, token_name=token.name, user_id=user_id, action=action, reason=reason
        )
        self._store.set_setting(_AUDIT, f"{now:%Y%m%dT%H%M%S%f}-{secrets.token_hex(4)}", record.model_dump_json())

    def audit_trail(self, user_id: str | None = None) -> list[AuditRecord]:
        """Oldest first."""
        records = map(AuditRecord.model_validate_json, self._store.settings(_AUDIT).values())
        return [record for record in records if user_id in (None, record.user_id)]


def _mint(role: Role, user_id: str | None, name: str) -> tuple[str, Token]:
    if (role == "user") != (user_id is not None):
        raise InvalidInputError("A user's token names one user, and no other kind of token does.")
    if role == "admin" and not name.strip():
        raise InvalidInputError("An administrator's token needs a name, by which the audit trail says who it was.")
    token = Token(
        id="t" + secrets.token_hex(6),
        role=role,
        user_id=None if user_id is None else checked_user(user_id),
        name=name and checked_text(name, "name"),
        created_at=datetime.now(UTC),
    )
    return _PREFIX + secrets.token_urlsafe(32), token


def _digest(secret: str) -> str:
    # A secret is 256 random bits, so a slow or salted hash would add nothing.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
