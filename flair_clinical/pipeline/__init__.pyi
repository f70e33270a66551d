from .scoring import (
    predictions_of as predictions_of,
    score_dialog_tagger as score_dialog_tagger,
    score_tagger as score_tagger,
)
from .spark import tag_spark as tag_spark
from .tables import tag_table as tag_table
from .tagging import explain_to_file as explain_to_file, tagged as tagged, tagged_dialogs as tagged_dialogs
from .writing import write_tagged as write_tagged
