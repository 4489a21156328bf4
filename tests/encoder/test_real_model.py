"""The default encoder against its reference implementation. It takes a download, so it is opt-in."""

import os

import numpy as np
import pytest

from app.domain.choices import DEFAULT_ENCODER
from app.encoder.cache import encoders
from core.arrays import unit
from tests.quality import corpus


@pytest.mark.skipif(not os.environ.get("TEST_REAL_ENCODER"), reason="TEST_REAL_ENCODER is not set")
def test_it_gives_the_recorded_embeddings_alone_and_in_a_batch():
    embed, contents = encoders.fetched(DEFAULT_ENCODER), [(text, "") for text in corpus.TEXTS]
    found, recorded = embed(contents), np.array(list(corpus.recorded().values()))
    assert np.vecdot(unit(found.astype(float)), unit(recorded.astype(float))).min() > 0.99
    encoders.__init__()
    assert np.array_equal(np.vstack([encoders.fetched(DEFAULT_ENCODER)([one]) for one in contents]), found)
