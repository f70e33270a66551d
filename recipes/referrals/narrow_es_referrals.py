"""Make a faster and slightly less accurate `es-referrals`, by narrowing its BiLSTM."""

from pathlib import Path

import typer
from frames import Frames
from labelled import labelled_referrals
from material import SEED, Material
from narrowing import imitate, narrowed
from statements import FAMILY_FRAMES, statements

import flair_clinical as fc
from flair_clinical.formats.files import is_within
from flair_clinical.models.locate import MODEL_FILE, model_file
from flair_clinical.training.augmentation import varied_texts


def main(data: Path, output: Path, model: str = "es-referrals", size: int = 64, copies: int = 30) -> None:
    if is_within(output / MODEL_FILE, model_file(model)):
        raise fc.InputError(f"{output}: holds MODEL, which would be overwritten; name another OUTPUT")
    material, wide = Material(data, output), fc.MultiSingleEntityTagger.load(model)
    narrow = narrowed(wide, size)
    imitate(narrow, wide, transfer_texts(material, wide, copies), SEED)
    fc.calibrate(narrow, material.raw_dev)
    narrow.save(output / MODEL_FILE, half_precision=True)
    agreement = fc.score_tagger(narrow, wide.tag(material.raw_dev)).strict.f1
    print(f"F1 against the wide tagger's entities on dev: {100 * agreement:.1f}")


def transfer_texts(material: Material, tagger: fc.NestedTagger, copies: int) -> list[str]:
    """Referrals with other mentions in them, and enough of all else that the tagger should go on reading as it does."""
    real = [document.fold_types(tagger.config.parent_types) for document in material.raw + material.extra]
    frames = Frames(labelled_referrals(material.data, "train"), SEED + 1)
    made_up = [
        *frames.statements(800 * copies),
        *frames.statements(200 * copies, "adjectives"),
        *statements(material.raw, 300 * copies, SEED + 1),
        *statements(material.raw, 200 * copies, SEED + 1, FAMILY_FRAMES),
    ]
    return [
        *(document.text for document in [*3 * real, *material.made_up, *made_up]),
        *varied_texts(real, copies - copies // 4, SEED),
        *varied_texts(real + material.made_up, copies // 4, SEED + 1),
        *material.short_diagnoses(),
        *material.icd_titles(),
        *material.prose(),
    ]


if __name__ == "__main__":
    typer.run(main)
