"""The teacher of `zh-symptoms`: a tagger that reads whole dialogs, distilled from four unlike ones on CMDD's labels."""

from dataclasses import replace
from pathlib import Path

from skip_gram import other_dialogs, skip_gram_vectors

import flair_clinical as fc
from flair_clinical.models.locate import MODEL_FILE

WHOLE_DIALOG = fc.DialogConfig(within_windows=False, memory=False, as_printed=True)
MEMBERS = [
    WHOLE_DIALOG,
    replace(WHOLE_DIALOG, encoder="lstm", hidden_size=192, layers=1),
    replace(WHOLE_DIALOG, layers=5, memory=True, word_dropout=0.03),
    replace(WHOLE_DIALOG, hidden_size=192, layers=3, dropout=0.2),
]
COPIES = 3


def trained_teacher(data: Path, corpus: fc.CmddCorpus, output: Path, epochs: int) -> fc.ClinerDialogTagger:
    if (output / MODEL_FILE).exists():
        return fc.ClinerDialogTagger.load(output)
    vectors, settings = (
        skip_gram_vectors(data, corpus, 128, output),
        fc.TrainingSettings(max_epochs=epochs, batch_size=4),
    )
    members = []
    for seed, config in enumerate(MEMBERS, start=1):
        folder = output / f"member-{seed}"
        if not (folder / MODEL_FILE).exists():
            fc.train(
                fc.new_dialog_tagger(corpus, config, [vectors], seed=seed), corpus, folder, replace(settings, seed=seed)
            )
        members.append(fc.ClinerDialogTagger.load(folder))
    teacher = fc.new_dialog_tagger(corpus, replace(WHOLE_DIALOG, dropout=0.05, word_dropout=0.02), [vectors])
    fc.distill_dialogs(members, teacher, corpus, output, other_dialogs(data), COPIES, settings)
    fc.calibrate(teacher, corpus.conversations["dev"])
    teacher.save(output / MODEL_FILE)
    return teacher
