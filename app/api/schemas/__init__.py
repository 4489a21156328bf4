"""What callers send and get, whether by HTTP, from a stream or from a page."""
