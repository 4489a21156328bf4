"""Fit the default model's numbers on episodes replayed from labelled corpora."""
