"""The query language: parsing it, and matching many queries against documents at once."""
