"""Sources: polling RSS, Atom and JSON feeds, and managing feeds and Miniflux installations."""
