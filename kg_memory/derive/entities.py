"""Which entity a mention means. Entities merge on evidence, never on look-alike spelling."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from kg_ingest.claims import VALUE_TYPES, Mention
from kg_ingest.words import key, stems, words
from kg_memory.records import Entity, make_id

OWNER_NAME = "User"
_FAMILIES = {"person": "person", "pet": "pet", "place": "place", "": ""}
# A name of these types is never the short form of a longer one: York is not New York.
_WHOLE_NAMES = frozenset({"place", "occupation", "position"})
_KIN = frozenset({"has_parent", "has_child", "has_sibling", "has_relative"})


def owner_id(user_id: str) -> str:
    return make_id("n", user_id, "owner")


@dataclass(eq=False)
class Node:
    id: str
    name: str
    type: str
    named: bool
    owner: Node | None = None
    aliases: list[str] = field(default_factory=list)
    nouns: list[str] = field(default_factory=list)
    roles: set[tuple[str, str, str]] = field(default_factory=set)  # (owner's id, link, noun)
    words: set[str] = field(default_factory=set)
    dependents: list[Node] = field(default_factory=list)  # those that are called after this one
    seen: int = 0

    @property
    def label(self) -> str:
        if self.named or self.owner is None:
            return self.name
        return f"{self.owner.label}'s {self.name}"

    def record(self) -> Entity:
        return Entity(
            id=self.id,
            name=self.label,
            type=self.type,
            aliases=tuple(self.aliases),
            nouns=tuple(self.nouns),
            named=self.named,
            words=tuple(sorted(word for word in self.words if len(word) <= 100)),
        )


class Registry:
    """One user's entities, as they stand after the mentions so far.

    `merges` maps the id of an entity to the one that the user merged it into, and `is_live` says whether a fact
    about an entity still holds.
    """

    def __init__(
        self, user_id: str, owner_names: list[str], merges: Mapping[str, str], is_live: Callable[[str], bool]
    ) -> None:
        self._user, self._merges, self._is_live = user_id, merges, is_live
        self._by_name: dict[str, list[Node]] = defaultdict(list)
        self._by_word: dict[str, dict[Node, None]] = defaultdict(dict)
        self._by_role: dict[tuple[str, str], list[Node]] = defaultdict(list)
        self._made: set[str] = set()
        self._clock = 0
        self.nodes: dict[str, Node] = {}
        self.changed: set[str] = set()
        self.renamed: set[str] = set()
        self.owner = Node(owner_id(user_id), owner_names[-1] if owner_names else OWNER_NAME, "person", True)
        self.nodes[self.owner.id] = self.owner
        self._owner_keys = {key(user_id), *map(key, owner_names)}
        self._speakers: dict[str, Node] = {}
        for name in owner_names:
            self._add_name(self.owner, name)

    def speaker(self, name: str | None) -> Node:
        if not name or key(name) in self._owner_keys:
            return self.owner
        if key(name) not in self._speakers:
            same = [node for node in self._by_name.get(key(name), ()) if node.type in ("person", "")]
            self._speakers[key(name)] = same[0] if len(same) == 1 else self._create(Mention(name=name, type="person"))
        return self._speakers[key(name)]

    def resolve(self, mention: Mention, speaker: Node, *, new: bool = False) -> Node:
        """The entity that is meant, which is made if there is none. With `new`, "a dog" is not the dog known so far."""
        if mention.speaker:
            return speaker
        if mention.type in VALUE_TYPES:
            return self.value(mention.text, mention.type)
        owner = self.resolve(mention.owner, speaker) if mention.owner else None
        node = self._named(mention, owner) if mention.name else self._described(mention, owner, new)
        node = node or self._create(mention, owner)
        self._learn(node, mention, owner)
        return node

    def find(self, mention: Mention, speaker: Node) -> list[Node]:
        """The known entities that a loose reference may mean, the likeliest first: "the Ducati", "the car"."""
        if mention.speaker:
            return [speaker]
        if mention.type == "date":
            return [node for node in [self.nodes.get(self._value_id(mention.text))] if node]
        owner = next(iter(self.find(mention.owner, speaker)), None) if mention.owner else None
        if mention.owner and owner is None:
            return []
        found = list(self._by_name.get(key(mention.text), ()))
        if owner and not mention.name:
            found = self._by_role.get((owner.id, key(mention.noun)), []) + found
        wanted = stems(mention.text)
        found += self._with_words(wanted)
        if not found and len(wanted) > 1 and not any(word.isdigit() for word in wanted):
            # "The Volvo order" holds a name; "the old van" ends in a noun.
            near = {node: None for word in wanted for node in self._with_words([word])}
            found = [node for node in near if node.named and stems(node.name)[0] in wanted[:-1]]
            found += [
                node
                for node in near
                if not mention.name and wanted[-1] in node.words and (node.named or set(stems(node.name)) < set(wanted))
            ]
        fitting = [node for node in dict.fromkeys(found) if self._fits(node, mention, owner)]
        return sorted(
            fitting, key=lambda node: (not self._is_live(node.id), key(node.name) != key(mention.text), -node.seen)
        )

    def value(self, text: str, type_: str) -> Node:
        id_ = self._value_id(text)
        if id_ not in self.nodes:
            self.nodes[id_] = Node(id_, text, type_, True)
            if type_ in ("value", "amount"):
                self._add_words(self.nodes[id_], text)
        return self.nodes[id_]

    def name(self, node: Node, name: str) -> None:
        """From now on the entity goes by this name."""
        node.name, node.named = name, True
        self._add_name(node, name)
        pending = [node]
        while pending:
            self.renamed.add(pending[-1].id)
            pending += pending.pop().dependents

    def respell(self, node: Node, name: str) -> None:
        """Its names so far were wrong."""
        for alias in node.aliases:
            self._by_name[key(alias)] = [other for other in self._by_name[key(alias)] if other is not node]
            for word in stems(alias):
                node.words.discard(word)
                self._by_word[word].pop(node, None)
        node.aliases = []
        self.name(node, name)

    def call(self, node: Node, noun: str) -> None:
        """The entity has been spoken of by this noun."""
        self._learn(node, Mention(noun=noun), None)

    def _value_id(self, text: str) -> str:
        return make_id("n", self._user, "value", text.casefold())

    def _named(self, mention: Mention, owner: Node | None) -> Node | None:
        found = [node for node in self._by_name.get(key(mention.name), ()) if self._fits(node, mention, owner)]
        found = found or self._by_part_of_name(mention, owner)
        if owner and mention.noun:
            role = self._by_role.get((owner.id, key(mention.noun)), [])
            found = [node for node in found if node in role] or found
            nameless = [node for node in role if not node.named and self._is_live(node.id)]
            if not found and nameless and mention.definite:
                return nameless[-1]
        return max(found, key=lambda node: node.seen, default=None)

    def _by_part_of_name(self, mention: Mention, owner: Node | None) -> list[Node]:
        """A short form, "Fernwick" for "Fernwick Insurance", where only one known name holds it; or the reverse."""
        parts = words(mention.name)
        if mention.whole or mention.type in _WHOLE_NAMES or not parts:
            return []
        found = []
        if len(parts) <= 2:
            longer = [node for node in self._with_words(stems(mention.name)) if node.named]
            found = [node for node in longer if any(_shortens(parts, words(name)) for name in node.aliases)]
        if not found and len(parts) > 1 and not any(map(str.isdigit, "".join(parts))):
            # A longer name needs more than a shared word: the same role, or a firm's name with its trade added.
            for node in self._by_name.get(parts[0], ()):
                role = owner and any(role[:2] == (owner.id, mention.link) for role in node.roles)
                firm = mention.type == node.type == "organization" and len(parts) == 2
                if len(node.aliases) == 1 and ((role and node.type == "person") or firm):
                    found.append(node)
        found = [
            node for node in found if node.type not in _WHOLE_NAMES | VALUE_TYPES and self._fits(node, mention, owner)
        ]
        if len(found) > 1:
            found = [node for node in found if self._is_live(node.id)]
        return found if len(found) == 1 else []

    def _described(self, mention: Mention, owner: Node | None, new: bool) -> Node | None:
        noun = key(mention.noun)
        if owner:
            found = self._by_role.get((owner.id, noun), [])
            if not found and mention.link:  # "my partner" for "my wife"; "the cat" for "my kitten"
                kin = [node for node in self._with_words(stems(noun)) if any(r[0] == owner.id for r in node.roles)]
                found = kin if mention.definite else []
            live = [node for node in found if self._is_live(node.id)]
            if new:
                return None if mention.type in ("person", "pet") else next((n for n in live if not n.named), None)
            theirs = mention.type in ("", "occasion") and mention.owner and mention.owner.link  # "my cousin's viva"
            if found or mention.type in ("person", "pet") or not mention.definite or theirs:
                return max(live or found, key=lambda node: node.seen, default=None)
        for spelling in (noun, noun.removesuffix("s"), noun + "s"):
            for node in self._by_name.get(spelling, ()):
                if self._fits(node, mention, owner) and (spelling == noun or node.type != "person"):
                    return node
        if mention.definite:
            found = [node for node in self._with_words(stems(noun)) if self._fits(node, mention, owner)]
            found = [
                node for node in found if node.type not in VALUE_TYPES and node.owner in (None, owner or node.owner)
            ]
            return max(found, key=lambda node: (self._is_live(node.id), node.seen), default=None)
        return None

    def _with_words(self, wanted: Iterable[str]) -> list[Node]:
        holders = sorted((self._by_word.get(word, {}) for word in wanted), key=len)
        return [node for node in holders[0] if all(node in other for other in holders[1:])] if holders else []

    def _fits(self, node: Node, mention: Mention, owner: Node | None) -> bool:
        ours, theirs = (_FAMILIES.get(type_, "thing") for type_ in (node.type, mention.type))
        if ours and theirs and ours != theirs:
            return False
        if node is self.owner and mention.link:
            return owner is not self.owner
        if owner and mention.link and node.type == "person":  # my cousin Daniel is not my colleague Daniel
            links = {link for by, link, _ in node.roles if by == owner.id}
            return not links or mention.link in links or not (links | {mention.link}) & _KIN
        return True

    def _create(self, mention: Mention, owner: Node | None = None) -> Node:
        basis = self._user, key(mention.text), None if mention.name or not owner else owner.id
        id_ = next(id_ for n in range(len(self._made) + 1) if (id_ := make_id("n", *basis, n)) not in self._made)
        self._made.add(id_)
        kept = id_
        while kept in self._merges:
            kept = self._merges[kept]
        if kept not in self.nodes:
            self.nodes[kept] = Node(kept, mention.text, mention.type, bool(mention.name), owner)
            if owner and not mention.name:
                owner.dependents.append(self.nodes[kept])
        elif kept == id_ and mention.name:  # the name to keep arrives after the one that was merged into it
            self.name(self.nodes[kept], mention.name)
        node = self.nodes[kept]
        if mention.name:
            self._add_name(node, mention.name)
        elif not owner:
            self._by_name[key(mention.noun)].append(node)
        return node

    def _learn(self, node: Node, mention: Mention, owner: Node | None) -> None:
        self._clock += 1
        node.seen = self._clock
        if mention.type and not node.type:
            node.type = mention.type
            self.renamed.add(node.id)
        if mention.name and (not node.named or set(words(node.name)) < set(words(mention.name))):
            if node is not self.owner:
                self.name(node, mention.name)
        elif mention.name and node.type == "person":
            self._add_name(node, mention.name)
        if mention.noun and mention.noun not in node.nouns:
            node.nouns.append(mention.noun)
            self._add_words(node, mention.noun)
        if wider := [word for word in mention.wider if not node.words.issuperset(stems(word))]:
            self._add_words(node, " ".join(wider))
        if owner and mention.noun and (role := (owner.id, mention.link, key(mention.noun))) not in node.roles:
            node.roles.add(role)
            self._by_role[owner.id, role[2]].append(node)

    def _add_name(self, node: Node, name: str) -> None:
        if node not in self._by_name[key(name)]:
            self._by_name[key(name)].append(node)
        if name not in node.aliases:
            node.aliases.append(name)
            self._add_words(node, name)

    def _add_words(self, node: Node, text: str) -> None:
        self.changed.add(node.id)
        for word in stems(text):
            node.words.add(word)
            self._by_word[word][node] = None


def _shortens(short: list[str], long: list[str]) -> bool:
    """Whether `short` is how `long` begins or ends, and `long` is not so long that the rest must matter."""
    return len(short) < len(long) <= 4 and short in (long[: len(short)], long[-len(short) :])
