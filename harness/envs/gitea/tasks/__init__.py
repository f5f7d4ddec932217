"""Tasks made from the seed, each with its checks and a reference solution."""
