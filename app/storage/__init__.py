"""All SQL. Functions take a connection from `Database.read` or `Database.write`."""

# Whoever reads `tables.metadata` must find every table in it.
from app.storage import import_tables as import_tables
from app.storage import reading_tables as reading_tables
from app.storage import review_tables as review_tables
