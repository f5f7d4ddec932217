"""The figures that are published of the study, from its runs."""
