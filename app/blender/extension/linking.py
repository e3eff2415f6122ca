"""Light linking and shadow linking. Lights that name the same collection share a link, which has a number."""

from typing import Any

from .cache import uid_of

LINK_LIMIT = 32


def _members(collection: Any) -> dict[int, bool]:
    """Whether each object is included, and not excluded. Only the collection's own entries can say which."""
    groups = [child.all_objects for child in collection.children] + [[one] for one in collection.objects]
    entries = [*collection.collection_children, *collection.collection_objects]
    return {
        uid_of(member): entry.light_linking.link_state == "INCLUDE"
        for group, entry in zip(groups, entries, strict=True)
        for member in group
    }


class Links:
    """Those of one kind, which `role` names: receiver_collection or blocker_collection."""

    def __init__(self, objects: list[Any], role: str) -> None:
        self._role = role
        named = filter(None, (getattr(source.original.light_linking, role) for source in objects))
        collections = sorted(set(named), key=lambda one: one.name_full)[:LINK_LIMIT]
        self._numbers = {uid_of(collection): place + 1 for place, collection in enumerate(collections)}
        self._members = [_members(collection) for collection in collections]
        # With nothing included, a link has all that it does not exclude.
        self._has_the_rest = [not any(members.values()) for members in self._members]

    def _collection_of(self, owners: list[Any]) -> Any:
        return next(filter(None, (getattr(one.original.light_linking, self._role) for one in owners)), None)

    def number_of(self, owners: list[Any]) -> int:
        """Of the light that an object gives, or 0. The owners are the object, and then its instancer."""
        collection = self._collection_of(owners) if self._numbers else None
        return self._numbers.get(uid_of(collection), 0) if collection else 0

    def is_past_limit(self, source: Any) -> bool:
        return bool(self._collection_of([source])) and not self.number_of([source])

    def left_out_of(self, owners: list[Any]) -> int:
        """A mask of the links that an object is not in. It follows its instancer only if none names it."""
        named = (uid for uid in map(uid_of, owners) if any(uid in members for members in self._members))
        uid = next(named, None)
        pairs = enumerate(zip(self._members, self._has_the_rest, strict=True))
        return sum(1 << bit for bit, (members, rest) in pairs if not members.get(uid or 0, rest))
