"""Where documents come from when nobody posts them: feeds, and Miniflux."""
