"""Tests of the inbox. They are a package so that they can share one browser."""
