"""Keeps credentials and personal data out of text."""
