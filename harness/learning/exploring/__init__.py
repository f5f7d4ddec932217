"""Making branches on purpose: several actions from each state, with no model."""
