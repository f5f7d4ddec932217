"""A tree as lines of text."""

from agent.page.tree import TEXT, Node


def describe(node: Node) -> str:
    return f"{node.role} {node.name!r}"


def line(node: Node) -> str:
    if node.role == TEXT:
        return repr(node.name)
    parts = [describe(node) if node.id is None else f"[{node.id}] {describe(node)}"]
    if node.value:
        parts.append(f"value={node.value!r}")
    return " ".join([*parts, *node.states])


def lines_of(root: Node) -> list[str]:
    return [line(node) for node in root.walk() if node.name or node.id]
