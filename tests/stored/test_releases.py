"""What each release stored opens whole: on SQLite, and after a move to Postgres."""

import json
import lzma
from contextlib import closing
from pathlib import Path

import pytest

from app.storage.database import Database
from app.storage.moving import move
from tests import news
from tests.stored.record import contents

HERE = Path(__file__).parent


def as_far_as(found, expected):
    """A later release's replies may carry more fields."""
    if isinstance(expected, dict):
        return {name: as_far_as(found[name], value) for name, value in expected.items()}
    if isinstance(expected, list):
        return [as_far_as(*pair) for pair in zip(found, expected, strict=True)]
    return found


@pytest.mark.parametrize("release", ["0.1.0", "0002"])
def test_a_released_database_opens_whole(release, tmp_path, database_url, open_api):
    (tmp_path / "tamiz.db").write_bytes(lzma.decompress((HERE / f"{release}.db.xz").read_bytes()))
    expected = json.loads(lzma.decompress((HERE / f"{release}.json.xz").read_bytes()))
    if database_url:
        with (
            closing(Database(f"sqlite:///{tmp_path}/tamiz.db")) as source,
            closing(Database(database_url)) as target,
        ):
            source.migrate()
            target.migrate()
            move(source, target)
    api = open_api()
    kept, scores = contents(api, expected["probes"])
    assert as_far_as(kept, expected["contents"]) == expected["contents"]
    for name, recorded in expected["scores"].items():
        # What a job trained is data. The other models follow from the labels, and a release may better them.
        is_trained = name.endswith(("/rbf", "/pheromone"))
        assert scores[name] == pytest.approx(recorded, abs=1e-3 if is_trained else 0.05)
    for relevant in True, None:
        api.label("adaptive", {news.story("rates", 99)["id"]: relevant})
    assert contents(api, expected["probes"])[1]["default/adaptive"] == pytest.approx(
        scores["default/adaptive"]
    )
    assert api.get("/terms/wheat")["frequency"] > 0
    api.run_job("reindex")
