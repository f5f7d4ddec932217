"""The numbers in a report, before they are worded."""
