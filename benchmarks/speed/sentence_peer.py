"""Print how many texts a second sentence-transformers encodes. It reads a JSON list on standard input."""

import json
import sys
import time

from sentence_transformers import SentenceTransformer

model, texts = SentenceTransformer(sys.argv[1], device="cpu"), json.load(sys.stdin)
model.encode(texts[:32])
began = time.perf_counter()
model.encode(texts)
print(len(texts) / (time.perf_counter() - began))
