"""What the sentence encoder costs: the same requests with it and without."""

from pathlib import Path

from benchmarks.speed.size import megabytes
from benchmarks.speed.workload import Workload, bodies, median_ms, post_all, seconds, stocked, workload
from benchmarks.tables import side_by_side

PROFILES, DOCUMENTS, SINGLES = 100, 1500, 100


def _timed(work: Workload, encoder: str) -> dict[str, float]:
    stories = work.stream[: DOCUMENTS + SINGLES]
    headlines = [
        {"title": document["title"]} for document in work.stream[-DOCUMENTS - SINGLES :] if document["title"]
    ]
    figures = {}
    with stocked(work, PROFILES, encoder=encoder) as service:
        for name, some in ("headline", headlines), ("story", stories):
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
    side_by_side("TAMIZ_ENCODER", {f"`{encoder}`": _timed(work, encoder) for encoder in ("on", "off")})
