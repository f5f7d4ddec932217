"""Episodes, steps and model calls as Parquet files, written a batch at a time."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from agent.records.stored import SpanRecord, StepRecord
from harness.reporting.figures.study import Study
from harness.reporting.formats.spreadsheets import Row, episode_rows

_BATCH = 2000
_TEXT, _WHOLE, _REAL, _FLAG = pa.string(), pa.int64(), pa.float64(), pa.bool_()


def _of(kind: pa.DataType, names: str) -> dict[str, pa.DataType]:
    return dict.fromkeys(names.split(), kind)


_KEYS = _of(_TEXT, "arm task attempt")
_USAGE = _of(_WHOLE, "prompt_tokens cached_tokens completion_tokens reasoning_tokens") | {"cost": _REAL}
_CANDIDATE = _of(_TEXT, "action description reasoning prediction") | {"votes": _WHOLE, "score": _REAL}
_COMPARISON = {"round": _WHOLE, "shown": pa.list_(_WHOLE), "shares": pa.list_(_REAL), "reply": _TEXT}
_EPISODES = {
    **_KEYS,
    **_of(_TEXT, "template site goal outcome stop_reason stop_action error flags"),
    **_of(_WHOLE, "success steps safety_events"),
    "seconds": _REAL,
    **_USAGE,
}
_STEPS = {
    **_KEYS,
    **_of(_WHOLE, "step pick"),
    **_of(_TEXT, "url page action prediction result error"),
    "changed": _FLAG,
    "candidates": pa.list_(pa.struct(_CANDIDATE)),
    "comparisons": pa.list_(pa.struct(_COMPARISON)),
}
_CALLS = {
    **_KEYS,
    "step": _WHOLE,
    **_of(_TEXT, "role model error"),
    "seconds": _REAL,
    "cached": _FLAG,
    **_USAGE,
}


def write_parquet(study: Study, folder: Path) -> None:
    """Steps and calls are those of every attempt. Joining on `attempt` keeps the ones that count."""
    _write(folder / "episodes.parquet", _EPISODES, episode_rows(study))
    _write(folder / "steps.parquet", _STEPS, _step_rows(study))
    _write(folder / "calls.parquet", _CALLS, _call_rows(study))


def _step_rows(study: Study) -> Iterator[Row]:
    for run in study.runs.values():
        labels = {arm.name: arm.label for arm in study.arms if arm.run is run}
        for step in run.folder.read(StepRecord):
            chosen = step.chosen
            yield step.model_dump(include=set(_STEPS)) | {
                "arm": labels.get(step.arm),
                "action": chosen and chosen.action,
                "prediction": chosen and chosen.prediction,
                "changed": None if step.diff is None else bool(step.diff),
            }


def _call_rows(study: Study) -> Iterator[Row]:
    for run in study.runs.values():
        labels = {arm.name: arm.label for arm in study.arms if arm.run is run}
        for span in run.folder.read(SpanRecord):
            if span.kind == "call":
                yield dict(span) | dict(span.usage or {}) | {"arm": labels.get(span.arm), "model": span.name}


def _write(path: Path, columns: dict[str, pa.DataType], rows: Iterable[Row]) -> None:
    schema, rows = pa.schema(columns), iter(rows)
    with pq.ParquetWriter(path, schema, compression="zstd") as writer:
        while batch := list(islice(rows, _BATCH)):
            writer.write_table(pa.Table.from_pylist(batch, schema))
