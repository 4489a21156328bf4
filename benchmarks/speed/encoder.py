"""What the sentence encoder costs: the same requests with it and without.

Set PEER_PYTHON to an interpreter that has sentence-transformers, to time that too.
"""

import json
import os
import subprocess
from pathlib import Path

from app.domain.choices import DEFAULT_ENCODER
from benchmarks.speed.size import megabytes
from benchmarks.speed.workload import (
    Document,
    Workload,
    bodies,
    median_ms,
    post_all,
    seconds,
    stocked,
    workload,
)
from benchmarks.tables import header, row, side_by_side

PROFILES, DOCUMENTS, SINGLES = 100, 1500, 100


def _documents(work: Workload) -> dict[str, list[Document]]:
    headlines = [{"title": each["title"]} for each in work.stream[-DOCUMENTS - SINGLES :] if each["title"]]
    return {"headline": headlines, "story": work.stream[: DOCUMENTS + SINGLES]}


def _peer(python: str, documents: list[Document]) -> float:
    texts = json.dumps([f"{each['title']} {each.get('text', '')}" for each in documents])
    command = [python, "-P", str(Path(__file__).with_name("sentence_peer.py")), DEFAULT_ENCODER]
    return float(subprocess.check_output(command, input=texts, text=True))


def _timed(work: Workload, encoder: str) -> dict[str, float]:
    figures = {}
    with stocked(work, PROFILES, encoder=encoder) as service:
        for name, some in _documents(work).items():
            service.api.settle()
            figures[f"One {name}, median ms"] = median_ms(
                lambda one: service.api.call("POST", "/documents", one), some[:SINGLES]
            )
            encoded = list(bodies(some[SINGLES:]))
            figures[f"Batches, a {name} each, documents a second"] = len(some[SINGLES:]) / seconds(
                lambda encoded=encoded: post_all(service, encoded)
            )
        service.api.settle()
        figures["API and worker, MB"] = megabytes(service)[1]
    return figures


def run(folder: Path) -> None:
    work = workload(folder, "reuters21578")
    figures = {f"`{encoder}`": _timed(work, encoder) for encoder in ("on", "off")}
    side_by_side("TAMIZ_ENCODER", figures)
    if python := os.environ.get("PEER_PYTHON"):
        header("Documents a second", "Tamiz, whole ingest", "sentence-transformers", "Ratio")
        for name, some in _documents(work).items():
            ours = figures["`on`"][f"Batches, a {name} each, documents a second"]
            theirs = _peer(python, some[SINGLES:])
            row(f"A {name} each", ours, theirs, ours / theirs)
