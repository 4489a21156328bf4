"""A profile's matches as an Atom feed, with links that give feedback."""
