"""Plain types that know nothing of HTTP or SQL."""
