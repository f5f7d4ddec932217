"""Scoring rankers on pairs whose better action is known."""
