"""Turns evidence into a verdict. Nothing here needs a browser."""
