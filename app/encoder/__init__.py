"""The sentence encoder: its files, running it, and when it is used."""
