"""Inputs and outputs: feeds, Miniflux, NATS, files, Atom, events, webhooks and notifications."""
