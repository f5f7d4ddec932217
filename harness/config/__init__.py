"""From a command line to validated settings, and from those to objects."""
