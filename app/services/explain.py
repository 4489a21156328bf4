"""Why a profile scores a document as it does."""

from collections.abc import Sequence

import numpy as np

from app.domain.content import Readable, contents_of, dates_of, posted_subjects
from app.domain.documents import Document, NewDocument
from app.domain.profiles import Profile, ProfileSettings
from app.domain.reasons import DecidingField, DecidingTerm, NearExample, Reasons, Verdict, Verdicts
from app.runtime.fitting import Fitter
from app.runtime.model_cache import ModelCache
from app.runtime.profile_texts import written
from app.runtime.vectorizer import read_stored
from app.services import documents as document_service
from app.storage import documents
from app.storage.database import Database
from core.features.fields import fields_of
from core.reasons import Effects, effects, similarities
from core.text.terms import Terms, read_terms
from core.training_set import Origin
from core.vectors import Vectors

MAX_TERMS = 8
MAX_EXAMPLES = 3
MIN_EFFECT = 0.001
"""A smaller effect is rounding."""
_TITLE_LENGTH = 120
_NO_EFFECTS = Effects(np.empty(0, np.uint32), np.empty(0), np.empty(0), 0, 0)


def _deciding_terms(terms: Terms, found: Effects) -> tuple[list[DecidingTerm], list[DecidingTerm]]:
    """The terms that speak for one document and against it, strongest first."""
    ids, effects = found.terms, found.by_term

    def strongest(sign: int) -> list[DecidingTerm]:
        chosen = [at for at in np.argsort(-sign * effects)[:MAX_TERMS] if sign * effects[at] > MIN_EFFECT]
        spellings = (
            list(dict.fromkeys(terms.words(np.flatnonzero(terms.sequence.terms == ids[at])))) for at in chosen
        )
        return [
            DecidingTerm(term=words[0], words=words, weight=float(effects[at]))
            for at, words in zip(chosen, spellings, strict=True)
        ]

    return strongest(1), strongest(-1)


def _deciding_fields(document: Readable, found: Effects) -> list[DecidingField]:
    named = zip(fields_of(document.source, document.metadata).values(), found.by_field.tolist(), strict=True)
    fields = [
        DecidingField(name=name, value=value, weight=w) for (name, value), w in named if abs(w) > MIN_EFFECT
    ]
    return sorted(fields, key=lambda field: -abs(field.weight))[:MAX_TERMS]


def _decided_by(found: Effects, *, relevant: bool) -> str | None:
    pushes = {"terms": found.all_terms, "meaning": found.embedding, "field": float(found.by_field.sum())}
    push, name = max((push if relevant else -push, name) for name, push in pushes.items())
    return name if push > MIN_EFFECT else None


def _nearest(database: Database, fitter: Fitter, profile: Profile, document: Readable) -> list[NearExample]:
    settings = ProfileSettings.model_validate(profile.settings)
    training, numbers, _ = fitter.examples(profile, settings)
    cosines = similarities(fitter.space, fitter.vectorizer.posted([document]), training.documents)
    cosines *= training.origins != Origin.IMPLICIT
    closest = [at for at in np.argsort(-cosines)[:MAX_EXAMPLES] if cosines[at] > 0]
    with database.read() as connection:
        stored = documents.by_number(connection, numbers[closest].tolist())
    names: dict[int, tuple[str | None, str]] = {n: (d.id, d.title or d.text) for n, d in stored.items()}
    names |= {
        -1 - place: (None, each.text)
        for place, each in enumerate(written(settings.description, settings.examples))
    }
    return [
        NearExample(
            document=name[0],
            title=name[1][:_TITLE_LENGTH],
            relevant=bool(training.relevant[at]),
            similarity=float(cosines[at]),
        )
        for at in closest
        if (name := names.get(int(numbers[at])))
    ]


class _Explainer:
    def __init__(self, database: Database, models: ModelCache, profile: Profile) -> None:
        self._database, self._profile = database, profile
        snapshot = models.snapshot([profile.number])
        self.fitter, self._filter = snapshot.fitter, snapshot.filter(profile)
        self.threshold = self._filter.threshold

    def verdicts(self, some: Sequence[Readable], dates: Sequence[float], vectors: Vectors) -> list[Verdict]:
        (model, rules), subjects = self._filter, posted_subjects(some, dates)
        judged = self._filter.verdicts(subjects, model.margins(vectors) if model else np.zeros(len(some)))
        verdicts = []
        for row, (document, score, relevant, allowed) in enumerate(zip(some, *judged, strict=True)):
            # Finding the clause takes another match, so it is done only where a rule may have decided.
            rule = rules.deciding(subjects[row]) if score == 1 or not allowed else None
            found = effects(self.fitter.space, model, vectors.take(np.array([row]))) if model else _NO_EFFECTS
            terms_for, terms_against = _deciding_terms(read_terms(contents_of([document])), found)
            verdict = Verdict(
                document=None,
                score=float(score),
                relevant=bool(relevant),
                delivered=None,
                rule=rule,
                terms_for=terms_for,
                terms_against=terms_against,
                meaning=found.embedding,
                fields=_deciding_fields(document, found) if model else [],
                decided_by="rule" if rule else _decided_by(found, relevant=relevant),
            )
            verdicts.append(verdict)
        return verdicts

    def of_stored(self, stored: Sequence[Document]) -> list[Verdict]:
        by_number = {document.number: document for document in stored}
        with self._database.read() as connection:
            decisions = document_service.Decisions(connection, list(by_number))
        verdicts = self.verdicts(
            [Readable.of_stored(document) for document in by_number.values()],
            [document.dated for document in by_number.values()],
            self.fitter.space.encode(read_stored(self._database, self.fitter.embedder, by_number)),
        )
        found = dict(zip(by_number, verdicts, strict=True))
        return [
            found[each.number].model_copy(
                update={"document": each.id, "delivered": decisions.delivered(self._profile, each.number)}
            )
            for each in stored
        ]


def explain(database: Database, models: ModelCache, profile: Profile, document: str | NewDocument) -> Reasons:
    explainer = _Explainer(database, models, profile)
    if isinstance(document, str):
        with database.read() as connection:
            stored = document_service.named(connection, profile.stream, document, lambda: [profile.number])
        readable, (verdict,) = Readable.of_stored(stored), explainer.of_stored([stored])
    else:
        readable = Readable.of_posted(document)
        vectors = explainer.fitter.vectorizer.posted([readable])
        (verdict,) = explainer.verdicts([readable], dates_of([document]), vectors)
    nearest = _nearest(database, explainer.fitter, profile, readable)
    return Reasons(**dict(verdict), threshold=explainer.threshold, nearest=nearest)


def of_page(database: Database, models: ModelCache, profile: Profile, ids: Sequence[str]) -> Verdicts:
    with database.read() as connection:
        stored = documents.by_id(connection, profile.stream, ids)
    explainer = _Explainer(database, models, profile)
    items = explainer.of_stored([stored[id] for id in ids if id in stored])
    return Verdicts(threshold=explainer.threshold, items=items)
