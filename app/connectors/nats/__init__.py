"""Documents from NATS JetStream in, matches out."""
