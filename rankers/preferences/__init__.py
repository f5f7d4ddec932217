"""Preference data: for each step of a demonstration, actions on the same page that are worse."""
