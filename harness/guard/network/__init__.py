"""The parts that stand between Chromium and the network."""
