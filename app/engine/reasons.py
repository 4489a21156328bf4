"""Why a profile scores a document as it does."""

from collections.abc import Sequence

import numpy as np

from app.engine import archive
from app.engine.directory import rules_of
from app.engine.encoding import Content, content_of
from app.engine.engine import Engine
from app.engine.fitting import Fitter, written
from app.engine.scoring import threshold_of
from app.schemas.documents import DocumentIn
from app.schemas.insight import DecidingTerm, NearExample, Reasons, Verdict, Verdicts
from app.schemas.profiles import ProfileSettings
from app.storage import documents
from app.storage.documents import Document
from app.storage.profiles import Profile
from core.models.base import Model, Origin
from core.reasons import similarities, term_effects
from core.rules import Subject
from core.space import Space
from core.text.terms import Terms, read_terms

MOST_TERMS = 8
MOST_EXAMPLES = 3
FAINTEST = 0.001
"""A smaller effect is rounding."""
_TITLE_LENGTH = 120


def _deciding_terms(
    space: Space, model: Model, terms: Terms
) -> tuple[list[DecidingTerm], list[DecidingTerm]]:
    """The terms that speak for one document and against it, strongest first."""
    ids, effects = term_effects(space, model, space.encode(terms))

    def strongest(sign: int) -> list[DecidingTerm]:
        chosen = [at for at in np.argsort(-sign * effects)[:MOST_TERMS] if sign * effects[at] > FAINTEST]
        spellings = (
            list(dict.fromkeys(terms.words(np.flatnonzero(terms.sequence.terms == ids[at])))) for at in chosen
        )
        return [
            DecidingTerm(term=words[0], words=words, weight=float(effects[at]))
            for at, words in zip(chosen, spellings, strict=True)
        ]

    return strongest(1), strongest(-1)


def _nearest(engine: Engine, fitter: Fitter, profile: Profile, content: Content) -> list[NearExample]:
    settings = ProfileSettings.model_validate(profile.settings)
    document = fitter.space.encode(read_terms([content]))
    lessons, numbers, _ = fitter.taught(profile, settings)
    cosines = similarities(document, lessons.documents) * (lessons.origins != Origin.IMPLIED)
    closest = [at for at in np.argsort(-cosines)[:MOST_EXAMPLES] if cosines[at] > 0]
    with engine.database.read() as connection:
        stored = documents.by_number(connection, numbers[closest].tolist())
    names: dict[int, tuple[str | None, str]] = {n: (d.id, d.title or d.text) for n, d in stored.items()}
    names |= {-1 - place: (None, text) for place, (text, _) in enumerate(written(settings))}
    return [
        NearExample(
            document=name[0],
            title=name[1][:_TITLE_LENGTH],
            relevant=bool(lessons.relevant[at]),
            similarity=float(cosines[at]),
        )
        for at in closest
        if (name := names.get(int(numbers[at])))
    ]


class _Explainer:
    def __init__(self, engine: Engine, profile: Profile) -> None:
        self._engine, self._profile = engine, profile
        self.fitter, _, _, models = engine.roster.lineup([profile.number])
        self._model, self._rules = models[profile.number], rules_of(profile)
        self.threshold = threshold_of(self._model)

    def verdict(self, content: Content, source: str | None) -> Verdict:
        model, space, terms = self._model, self.fitter.space, read_terms([content])
        vectors, rule = space.encode(terms), self._rules.broken_by(Subject(*content, source))
        terms_for, terms_against = _deciding_terms(space, model, terms) if model else ([], [])
        return Verdict(
            document=None,
            score=float(model.scores(vectors)[0]) if model and not rule else 0.0,
            relevant=bool(model and not rule and model.accepts(vectors)[0]),
            delivered=None,
            rule=rule,
            terms_for=terms_for,
            terms_against=terms_against,
        )

    def of_stored(self, stored: Sequence[Document]) -> list[Verdict]:
        with self._engine.database.read() as connection:
            decisions = archive.Decisions(connection, [document.number for document in stored])
        return [
            self.verdict((document.title, document.text), document.source).model_copy(
                update={
                    "document": document.id,
                    "delivered": decisions.delivered(self._profile, document.number),
                }
            )
            for document in stored
        ]


def explain(engine: Engine, profile: Profile, document: str | DocumentIn) -> Reasons:
    explainer = _Explainer(engine, profile)
    if isinstance(document, str):
        with engine.database.read() as connection:
            stored = archive.named(connection, document)
        content, (verdict,) = (stored.title, stored.text), explainer.of_stored([stored])
    else:
        content = content_of(document)
        verdict = explainer.verdict(content, document.source)
    nearest = _nearest(engine, explainer.fitter, profile, content)
    return Reasons(**dict(verdict), threshold=explainer.threshold, nearest=nearest)


def of_page(engine: Engine, profile: Profile, ids: Sequence[str]) -> Verdicts:
    with engine.database.read() as connection:
        stored = documents.by_id(connection, ids)
    explainer = _Explainer(engine, profile)
    items = explainer.of_stored([stored[id] for id in ids if id in stored])
    return Verdicts(threshold=explainer.threshold, items=items)
