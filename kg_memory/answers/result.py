"""What one question comes to, before it is put into words."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from kg_memory.answers.reading import Finding
from kg_memory.records import Edge


@dataclass
class Result:
    status: Literal["answered", "unknown", "none", "ambiguous"] = "unknown"
    values: list[str] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)
    lead: str = ""  # what the text says before its facts

    @classmethod
    def of(cls, values: Iterable[str], findings: Iterable[Finding], lead: str = "") -> Result:
        return cls("answered", list(dict.fromkeys(values)), cite(findings), lead)

    @property
    def answered(self) -> bool:
        return self.status == "answered"


def cite(findings: Iterable[Finding]) -> list[Edge]:
    """The facts themselves, then those that led to them."""
    findings = list(findings)
    return [finding.edge for finding in findings] + [edge for finding in findings for edge in finding.via]
