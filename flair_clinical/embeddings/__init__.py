"""Flair token embeddings, and the stack that turns any of them into one tensor for a batch."""

from .characters import CharacterBiLSTMEmbeddings
from .domain_vectors import train_word_vectors
from .language_model import train_language_model
from .shapes import WordShapeEmbeddings
from .stack import EmbeddingStack, flattened, with_word_dropout
from .subwords import HashedSubwordEmbeddings
from .token_batch import TokenBatch, Vocabulary, WordSequence
from .vector_table import VectorTable
from .vectors import WordVectors
from .word_form import WordFormEmbeddings

__all__ = [
    "CharacterBiLSTMEmbeddings",
    "EmbeddingStack",
    "HashedSubwordEmbeddings",
    "TokenBatch",
    "VectorTable",
    "Vocabulary",
    "WordFormEmbeddings",
    "WordSequence",
    "WordShapeEmbeddings",
    "WordVectors",
    "flattened",
    "train_language_model",
    "train_word_vectors",
    "with_word_dropout",
]
