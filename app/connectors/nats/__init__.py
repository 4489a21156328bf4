"""Stream mode: documents from NATS JetStream in, matches out."""
