"""Digests and pushed matches."""
