"""The environments that come with Forelook."""
