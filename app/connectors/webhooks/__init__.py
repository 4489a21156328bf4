"""Matches posted to other servers."""
