"""What `benchmarks/browser.py` is made of."""
