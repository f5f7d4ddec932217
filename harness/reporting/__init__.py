"""From a run's records to its summary, tables and report."""
