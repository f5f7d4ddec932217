"""Takes one of WebPRMBench's rendered prompts apart again."""

from dataclasses import dataclass

from pydantic import TypeAdapter, ValidationError

from agent.records import Record

_SECTIONS = ("Intent", "AXTREE", "Trajectory", "start url", "current url", "Assistant Responses")


class Step(Record):
    thought: str
    action: str


_STEPS = TypeAdapter(tuple[Step, ...])


@dataclass(frozen=True)
class Scene:
    """A situation in a benchmark's own words."""

    intent: str
    tree: str
    history: tuple[Step, ...]
    start_url: str
    current_url: str


def read_prompt(prompt: str) -> tuple[Scene, Step, Step]:
    """Raises `ValueError`, saying what is amiss."""
    _, intent, tree, trajectory, start, current, responses = _split(
        f"\n{prompt}", *(f"\n#### {name} ####\n" for name in _SECTIONS)
    )
    try:
        history = _STEPS.validate_json(_without_note(trajectory).strip() or "[]")
    except ValidationError:
        raise ValueError("its Trajectory is not a JSON array of thoughts and actions") from None
    _, first, _, second, _ = _split(
        f"\n{responses}",
        *(f"\n[The {edge} of Response {number}]" for number in (1, 2) for edge in ("Begin", "End")),
    )
    # A hint comes before the address, which may be empty.
    url = current.partition("\n")[2] if current.startswith("The URL") else current
    scene = Scene(intent.strip(), _without_note(tree).strip("\n"), history, start.strip(), url.strip())
    return scene, _response(first), _response(second)


def _split(text: str, *markers: str) -> list[str]:
    parts = []
    for marker in markers:
        before, found, text = text.partition(marker)
        if not found:
            raise ValueError(f"it lacks the line {marker.strip()}")
        parts.append(before)
    return [*parts, text]


def _without_note(section: str) -> str:
    return section.partition("\n")[2] if section.startswith("Note:") else section


def _response(text: str) -> Step:
    thought, found, action = text.rpartition("\nACTION:")
    if not found:
        raise ValueError("a response lacks the line ACTION:")
    return Step(thought=thought.strip().removeprefix("THOUGHT:").strip(), action=action.strip())
