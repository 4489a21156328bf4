"""What the calibrator is told of a description and a stream, beside the components' scores."""

import numpy as np

from core.arrays import Floats, unit
from core.coverage import Coverage
from core.hyperparameters import RankingSettings
from core.models.components import NAMES, Components
from core.models.feature_scales import shortness
from core.models.ranking import Ranking
from core.space import Space
from core.training_set import Origin, TrainingSet


def _description_facts(space: Space, coverage: Coverage) -> list[float]:
    """Its length, whether it excludes, and how far its terms are unknown, written as names, and rare."""
    wanted = coverage.shares > 0
    shares, columns = coverage.shares[wanted], space.vocabulary.columns(coverage.terms[wanted])
    usual = space.capitalised[-1]
    # Where most words have capitals, as in German or in titles, a capital marks no name.
    names = np.maximum(space.capitalised[columns] - usual, 0) * (columns >= 0)
    rarity = space.terms.idf[columns] / space.terms.idf[-1]
    return [
        1 / len(shares) if len(shares) else 0,
        float(not wanted.all()),
        float(shares @ (columns < 0)),
        shares @ names,
        shares @ rarity,
    ]


def _alignment(space: Space, training: TrainingSet) -> list[float]:
    """How alike the stream's embeddings are, and how far the description points the way of their mean."""
    centre, described = space.sentences.centre, (training.origins == Origin.DESCRIPTION) & training.relevant
    embedding = unit(
        training.documents.documents.embeddings[described, : len(centre)].sum(axis=0, dtype=np.float32)
    )
    return [float(np.linalg.norm(centre)), float(embedding @ centre)]


def facts(
    space: Space, training: TrainingSet, ranking: Ranking, components: Components, settings: RankingSettings
) -> Floats:
    cosines, whole = (
        components.sample[:, NAMES.index(name)] for name in ("encoder description", "whole coverage")
    )
    size, coverage = len(space.sample) + 1, components.coverage
    return np.array(
        [
            shortness(space, training, settings),
            len(space.sentences.centre) > 0,
            np.log((ranking.reference.sum() + 1) / size),
            cosines.max(initial=0),
            *_alignment(space, training),
            np.log((whole.sum() + 0.1) / size) if len(coverage.terms) else 0,
            *_description_facts(space, coverage),
        ]
    )
