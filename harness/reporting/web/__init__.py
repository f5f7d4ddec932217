"""The HTML report and its trace viewer."""
