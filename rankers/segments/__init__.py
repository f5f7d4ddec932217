"""Preferences between two stretches of play on the same task."""

from rankers.segments.examples import KIND, Label, Segment, SegmentPair, SegmentStep, paired

__all__ = ["KIND", "Label", "Segment", "SegmentPair", "SegmentStep", "paired"]
