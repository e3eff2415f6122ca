"""Follows the links of a node tree, through groups, reroutes and muted nodes, as Cycles does."""

from collections.abc import Callable, Generator
from typing import Any

from .child import RenderError
from .graph import Graph, Value
from .node_table import member_name

# Groups within groups can stand for more nodes than there is time to visit.
_MOST_OUTPUTS = 100_000

Translate = Callable[[Any, Any, dict[str, Value]], Value | None]
"""Gives an output of a node, from the node, that socket and the inputs by their member_name()."""

# A chain may be longer than Python's stack. So a step does not call for an output that it needs: it yields
# the tree's use and the socket, and is sent the value.
_Step = Generator["tuple[_TreeUse, Any]", Value | None, Value | None]


def own_value(socket: Any, *, is_linked: bool = False) -> Value | None:
    if socket.type in ("RGBA", "VECTOR"):
        return Value((*socket.default_value, 0.0)[:3], socket.type, is_linked)
    if socket.type in ("VALUE", "INT", "BOOLEAN"):
        return Value(float(socket.default_value), socket.type, is_linked)
    return None


def _find(sockets: Any, identifier: str) -> Any:
    return next((socket for socket in sockets if socket.identifier == identifier), None)


class _TreeUse:
    """A tree, or one use of a group, which has the use and the node that it lies in."""

    def __init__(self, tree: Any, outer: "tuple[_TreeUse, Any] | None" = None) -> None:
        self.tree, self.outer = tree, outer
        # A socket's own list of links is a search of the whole tree.
        self.sources = {
            link.to_socket: link.from_socket
            for link in tree.links
            if link.is_valid and not link.is_muted and link.from_socket.enabled
        }
        self.groups: dict[Any, _TreeUse] = {}


class TreeReader:
    def __init__(self, tree: Any, graph: Graph, translate: Translate) -> None:
        self._graph, self._translate = graph, translate
        self._output, self._top = tree.get_output_node("CYCLES"), _TreeUse(tree)
        self._values: dict[tuple[_TreeUse, Any], Value | None] = {}

    def linked_output(self, name: str) -> Any:
        """That socket of the output node that Cycles would use, or None if nothing is linked to it."""
        socket = _find(self._output.inputs, name) if self._output else None
        return socket if socket in self._top.sources else None

    def output(self, name: str) -> Value | None:
        socket = self.linked_output(name)
        value = self._value(self._top, socket) if socket else None
        return value if value and value.is_linked else None

    def aov(self, name: str, socket: str) -> Value | None:
        """What the first AOV Output of that name is given, in the tree or in its groups."""
        waiting, seen = [self._top], set()
        while waiting:
            use = waiting.pop()
            for node in use.tree.nodes:
                if node.type == "OUTPUT_AOV" and node.aov_name == name and not node.mute:
                    return self._value(use, node.inputs[socket])
                if node.type == "GROUP" and node.node_tree and node.node_tree not in seen and not node.mute:
                    seen.add(node.node_tree)
                    waiting.append(_TreeUse(node.node_tree, (use, node)))
        return None

    def _value(self, use: _TreeUse, socket: Any) -> Value | None:
        steps: list[tuple[Any, _Step]] = [(None, self._input(use, socket))]
        value = None
        while steps:
            place, step = steps[-1]
            try:
                needed = step.send(value)
            except StopIteration as end:
                value = self._values[place] = end.value
                steps.pop()
                continue
            if needed not in self._values:
                if len(self._values) > _MOST_OUTPUTS:
                    raise RenderError(f"it has more than {_MOST_OUTPUTS:,} nodes, with those in its groups")
                self._values[needed] = None  # which is what a loop of links finds
                steps.append((needed, self._source(*needed)))
            value = self._values[needed]
        return value

    def _input(self, use: _TreeUse, socket: Any) -> _Step:
        if socket is None:
            return None
        value = (yield use, use.sources[socket]) if socket in use.sources else None
        return (value and self._graph.converted(value, socket.type)) or own_value(socket)

    def _source(self, use: _TreeUse, socket: Any) -> _Step:
        node = socket.node
        if node.mute or node.type == "REROUTE":
            passed = [link.from_socket for link in node.internal_links if link.to_socket == socket]
            return (yield from self._passed_on(use, passed[0], socket.type)) if passed else None
        if node.type == "GROUP_INPUT":
            outer, group = use.outer or (use, None)
            return (yield from self._input(outer, group and _find(group.inputs, socket.identifier)))
        if hasattr(node, "node_tree"):
            return (yield from self._group_output(use, node, socket.identifier))
        inputs = {}
        for one in node.inputs:
            if one.enabled and (value := (yield from self._input(use, one))):
                inputs[member_name(one.identifier)] = value
        return self._translate(node, socket, inputs)

    def _passed_on(self, use: _TreeUse, socket: Any, kind: str) -> _Step:
        """The input's own type and value play no part."""
        value = (yield use, use.sources[socket]) if socket in use.sources else None
        nothing = None if kind == "SHADER" else Value(0.0, "VALUE", is_linked=False)
        value = value or nothing
        return value and self._graph.converted(value, kind)

    def _group_output(self, use: _TreeUse, node: Any, identifier: str) -> _Step:
        tree = node.node_tree
        if tree is None or tree.is_missing:
            self._graph.notes.append(f"the group '{node.name}' is missing, so its links are ignored")
            return None
        if node not in use.groups:
            use.groups[node] = _TreeUse(tree, (use, node))
        for inner in tree.nodes:
            if inner.type == "GROUP_OUTPUT" and inner.is_active_output:
                return (yield from self._input(use.groups[node], _find(inner.inputs, identifier)))
        return None
