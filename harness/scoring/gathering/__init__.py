"""Reads from the browser and the sites what the checks ask about."""
