"""The words that both the API and the command line accept. Light enough for `tamiz --help`."""

from typing import Literal

Role = Literal["admin", "ingest", "user"]
Method = Literal["rbf", "pheromone"]
ModelName = Literal["adaptive", "centroid", Method]
JobKind = Literal["reindex", Method]
Promote = Literal["if_better", "always", "never"]
Condition = Literal["silent", "flooding", "declining"]
EncoderMode = Literal["auto", "on", "off"]
DEFAULT_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
QueueOrder = Literal["score", "uncertain", "held_back", "sample"]
PreviewList = Literal["delivered", "gained", "lost"]
Frequency = Literal["match", "day", "week"]
Weekday = Literal["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
Decision = Literal["include", "exclude", "maybe"]
PaperStatus = Literal["unscreened", "maybe", "awaiting", "conflict", "included", "excluded"]
