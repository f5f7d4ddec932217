"""Hydra config groups, shipped as a package so that an installed wheel finds them."""
