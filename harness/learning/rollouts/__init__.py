"""Learning from an agent's own runs: labelling them, and the rounds that close the loop."""
