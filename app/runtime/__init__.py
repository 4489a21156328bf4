"""What a process caches for a stream: the space, the models and recent vectors."""
