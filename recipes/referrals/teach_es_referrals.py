"""The last step to `es-referrals`: teach MODEL the diseases that it misses, while it keeps all else that it knows.

The corpus seldom marks a disease that is said as an adjective, or one that is only screened for. Run the same command
again to resume.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import typer
from frames import Frames
from labelled import labelled_referrals
from material import SEED, Material, sample
from statements import FAMILY_FRAMES, statements
from train_es_referrals import THRESHOLD, corpus_of

import flair_clinical as fc
from flair_clinical.models.locate import MODEL_FILE
from flair_clinical.models.nested.inference import TokenizedText
from flair_clinical.records.statuses import DISEASE, FINDING
from flair_clinical.tokenization import TokenSpan, covering_span
from flair_clinical.training.continuation import grown_tagger


class CorrectedTagger(fc.Ensemble):
    """A tagger that is also sure of each `known` disease where it had found none."""

    def __init__(self, tagger: fc.NestedTagger, known: Iterable[fc.Document]) -> None:
        super().__init__([tagger])
        self._known = {document.text: document.entities for document in known}

    def guesses(self, texts: Sequence[TokenizedText]) -> list[list[TokenSpan]]:
        return list(map(self._corrected, texts, super().guesses(texts), strict=True))

    def _corrected(self, text: TokenizedText, guesses: list[TokenSpan]) -> list[TokenSpan]:
        for entity in self._known.get(text.text, ()):
            if entity.type == DISEASE and (span := covering_span(entity, text.tokens)):
                touching = [other for other in guesses if other.first < span.stop and span.first < other.stop]
                if sum(other.score for other in touching if other.type == DISEASE) < 0.5:
                    rivals = [other for other in touching if other.type in (DISEASE, FINDING)]
                    guesses = [*(other for other in guesses if other not in rivals), span]
        return guesses


def main(data: Path, output: Path, model: str, count: int = 6000, epochs: int = 6) -> None:
    material, referrals = Material(data, output), labelled_referrals(data, "train")
    frames = Frames(referrals, SEED)
    made_up = [*frames.statements(count), *frames.statements(count // 2, "adjectives")]
    adjectives = [
        fc.Document(
            text, [fc.Entity(label.start, label.end, "", DISEASE) for label in labels if label.kind == "Adjective"]
        )
        for text, labels in referrals
    ]
    teacher = fc.NestedTagger.load(model)
    family = statements(material.raw, count // 2, SEED, FAMILY_FRAMES)
    corpus = corpus_of(material.raw + material.extra + material.made_up + family, material)
    student = grown_tagger(teacher, [], dict(corpus.parent_types), corpus.scheme)
    unlabelled = [document.text for document in made_up] + material.short_diagnoses()
    unlabelled += sample(material.prose(), 3000)
    settings = fc.TrainingSettings(learning_rate=1.5e-3, max_epochs=epochs, batch_size=64, seed=SEED)
    fc.distill(CorrectedTagger(teacher, made_up + adjectives), student, corpus, output, unlabelled, 1, settings)
    student.config = replace(student.config, int8=True, status_attributes={}, threshold=THRESHOLD)
    fc.calibrate(student, material.raw_dev)
    student.save(output / MODEL_FILE, half_precision=True)


if __name__ == "__main__":
    typer.run(main)
