"""Requests that the service makes to other servers."""
