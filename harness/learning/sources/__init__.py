"""Trajectories, from wherever they were recorded."""
