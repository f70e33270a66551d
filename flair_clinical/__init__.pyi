from .coding.coder import Coder as Coder
from .datasets import (
    BratCorpus as BratCorpus,
    CmddCorpus as CmddCorpus,
    Dialog as Dialog,
    DialogCorpus as DialogCorpus,
    DocumentCorpus as DocumentCorpus,
    MdcfnpcCorpus as MdcfnpcCorpus,
    MieCorpus as MieCorpus,
    NestedConllCorpus as NestedConllCorpus,
    WaitingListCorpus as WaitingListCorpus,
)
from .display import view as view
from .embeddings import (
    CharacterBiLSTMEmbeddings as CharacterBiLSTMEmbeddings,
    HashedSubwordEmbeddings as HashedSubwordEmbeddings,
    WordShapeEmbeddings as WordShapeEmbeddings,
    WordVectors as WordVectors,
)
from .evaluation import (
    analyze_errors as analyze_errors,
    bootstrap_intervals as bootstrap_intervals,
    compare_predictions as compare_predictions,
    corpus_statistics as corpus_statistics,
    disputed_entities as disputed_entities,
    inconsistent_labels as inconsistent_labels,
    measure_agreement as measure_agreement,
    score_details as score_details,
    score_dialogs as score_dialogs,
    score_entities as score_entities,
    score_nesting as score_nesting,
)
from .formats import (
    read_dialogs as read_dialogs,
    read_documents as read_documents,
    read_splits as read_splits,
    write_dialogs as write_dialogs,
    write_documents as write_documents,
)
from .models import (
    ClinerDialogTagger as ClinerDialogTagger,
    DialogConfig as DialogConfig,
    Ensemble as Ensemble,
    LayeredTagger as LayeredTagger,
    MultiSingleEntityTagger as MultiSingleEntityTagger,
    NestedTagger as NestedTagger,
    SpanTagger as SpanTagger,
    StatusTagger as StatusTagger,
    TaggerConfig as TaggerConfig,
)
from .pipeline import (
    score_dialog_tagger as score_dialog_tagger,
    score_tagger as score_tagger,
    tag_spark as tag_spark,
    tag_table as tag_table,
)
from .records import Document as Document, Entity as Entity, Relation as Relation
from .records.conversation import Conversation as Conversation, Turn as Turn
from .records.rules import Rule as Rule
from .records.scheme import Scheme as Scheme
from .runtime.errors import InputError as InputError
from .tokenization import Tokenizer as Tokenizer
from .training import (
    TrainingSettings as TrainingSettings,
    calibrate as calibrate,
    continue_training as continue_training,
    distill as distill,
    distill_dialogs as distill_dialogs,
    new_dialog_tagger as new_dialog_tagger,
    new_tagger as new_tagger,
    train as train,
    train_statuses as train_statuses,
)
from .waiting_list.coded_table import code_table as code_table
from .waiting_list.counting import report as report

__version__: str
