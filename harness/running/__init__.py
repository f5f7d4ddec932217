"""Playing episodes, and keeping and showing their records as they come."""
