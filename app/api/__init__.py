"""The HTTP API. A route parses, calls one function of the database, and returns."""
