"""Documents and labels to and from the files that people have."""
