"""A report in the terminal, in Markdown, and as data."""
