"""The simulated server of `benchmarks/search_cost.py`."""
