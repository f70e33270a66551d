"""Subtypes, attributes and relations of entities, from the states that found them."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

import torch
from torch import Tensor, nn

from ...layers import PairVectors, SpanVectors, candidate_pairs
from ...records.scheme import Scheme
from ...tokenization import ATTRIBUTE, RELATION, SUBTYPE, Detail, TokenSpan

_SIZE = 128
_IGNORED_TARGET = -100
_NEW_ANSWER_BIAS = -2.0
Question = tuple[str, str]


def learnable_details(scheme: Scheme, entity_types: Collection[str]) -> list[tuple[str, Detail]]:
    """Return (type, detail) for each detail that an entity of `entity_types` may have.

    The `tail` of a relation gives only a type: its first and stop are 0.
    """
    details = [
        (name, Detail(layer, value))
        for layer, values_by_type in ((SUBTYPE, scheme.subtypes), (ATTRIBUTE, scheme.attributes))
        for name, values in values_by_type.items()
        for value in values
    ]
    details += [(head, Detail(RELATION, value, tail=(0, 0, tail))) for value, head, tail in scheme.relations]
    return [(name, detail) for name, detail in details if name in entity_types]


class _Questions(nn.Module):
    """One softmax for each question, such as "which subtype?", over its possible answers and "none".

    A subject is an entity or a pair of them. Its `kind`, the type or pair of types, decides which answers are allowed.
    """

    is_open: Tensor

    def __init__(self, kinds: int, answers: Sequence[tuple[int, Detail]]) -> None:
        super().__init__()
        by_question: dict[Question, dict[str, None]] = defaultdict(dict)
        for _, detail in answers:
            by_question[detail.question][detail.value] = None
        self.questions, self.values = list(by_question), [list(values) for values in by_question.values()]
        # Answer 0 is "none".
        self.places = {
            (layer, value): (number, answer)
            for number, (layer, _) in enumerate(self.questions)
            for answer, value in enumerate(self.values[number], start=1)
        }
        is_open = torch.zeros(kinds, len(self.questions), 1 + max(map(len, self.values)), dtype=torch.bool)
        is_open[..., 0] = True
        for kind, detail in answers:
            is_open[kind][self.places[detail.answer]] = True
        self.register_buffer("is_open", is_open, persistent=False)
        self.output = nn.Linear(_SIZE, is_open[0].numel())
        self._answers = {(kind, detail.answer) for kind, detail in answers}

    def forward(self, vectors: Tensor, kinds: Tensor) -> Tensor:
        """Map (subjects, size) and (subjects,) to logits (subjects, questions, answers)."""
        logits = self.output(vectors).float().unflatten(-1, self.is_open.shape[1:])
        return logits.masked_fill(~self.is_open[kinds], -torch.inf)

    def loss(self, vectors: Tensor, kinds: Tensor, gold: list[tuple[Sequence[Detail], Collection[Question]]]) -> Tensor:
        """`gold` has each subject's details, and the questions that were annotated for it.

        An annotated question without a detail has the answer "none". Other questions without one are ignored.
        """
        targets = []
        for kind, (details, annotated) in zip(kinds.tolist(), gold, strict=True):
            answers = [0 if question in annotated else _IGNORED_TARGET for question in self.questions]
            for detail in details:
                if (kind, detail.answer) in self._answers:
                    number, answer = self.places[detail.answer]
                    answers[number] = answer
            targets += answers
        target_tensor = torch.tensor(targets, dtype=torch.long, device=vectors.device)
        return nn.functional.cross_entropy(self(vectors, kinds).flatten(0, 1), target_tensor, reduction="sum")

    def inherit(self, old: _Questions) -> None:
        """Copy the weights of `old`'s answers to their rows in this output layer. A new answer starts out unlikely."""
        for name, blank in (("weight", 0.0), ("bias", _NEW_ANSWER_BIAS)):
            rows, old_rows = (
                getattr(module.output, name).data.unflatten(0, module.is_open.shape[1:]) for module in (self, old)
            )
            rows[:, 0], rows[:, 1:] = 0.0, blank
            for answer, (question, place) in old.places.items():
                new_question, new_place = self.places[answer]
                rows[new_question, [0, new_place]] = old_rows[question, [0, place]]

    def answers(self, vectors: Tensor, kinds: Tensor) -> Iterator[tuple[int, str, str, float]]:
        """Yield a subject's index, a layer, a value and its probability."""
        scores, answers = self(vectors, kinds).softmax(-1).max(-1)
        given = answers > 0
        for (index, number), answer, score in zip(
            given.nonzero().tolist(), answers[given].tolist(), scores[given].tolist(), strict=True
        ):
            layer, _ = self.questions[number]
            yield index, layer, self.values[number][answer - 1], round(score, 4)


class DetailHead(nn.Module):
    """Predicts the details of entities. `types` are all the tagger's types, because a tail may be of any of them."""

    related: Tensor

    def __init__(self, details: Sequence[tuple[str, Detail]], types: Sequence[str], input_size: int) -> None:
        super().__init__()
        self.kinds = {name: kind for kind, name in enumerate(types)}
        entity_details = [(self.kinds[name], detail) for name, detail in details if not detail.tail]
        self._head_types = {name for name, detail in details if detail.tail}
        self._types_with_details = {name for name, _ in details}
        links = []
        for head_type, detail in details:
            if detail.tail:
                _, _, tail_type = detail.tail
                self._types_with_details.add(tail_type)
                if tail_type in self.kinds:
                    links.append((self.kinds[head_type] * len(types) + self.kinds[tail_type], detail))
        related = torch.zeros(len(types) ** 2, dtype=torch.bool)
        related[[kind for kind, _ in links]] = True
        self.register_buffer("related", related.view(len(types), -1), persistent=False)
        self.spans = SpanVectors(input_size, len(types), _SIZE)
        self.of_entities = _Questions(len(types), entity_details) if entity_details else None
        self.pairs = PairVectors(input_size, len(types), _SIZE) if links else None
        self.of_pairs = _Questions(len(types) ** 2, links) if links else None

    def loss(
        self, states: Tensor, gold: Sequence[Sequence[TokenSpan]], asked: Sequence[Collection[Question]]
    ) -> Tensor:
        """`states` are (tokens, batch, size); each sequence has `gold` entities and annotated (`asked`) questions."""
        entities = [(row, span) for row, spans in enumerate(gold) for span in spans if asked[row] or span.details]
        loss = states.new_zeros((), dtype=torch.float32)
        if not entities:
            return loss
        spans, vectors = self._vectors(states, entities)
        if self.of_entities:
            loss += self.of_entities.loss(
                vectors, _kinds_of(spans), [(span.details, asked[row]) for row, span in entities]
            )
        if self.of_pairs:
            pairs, pair_vectors, kinds = self._pairs(states, spans, vectors)
            links: list[tuple[Sequence[Detail], Collection[Question]]] = []
            for head, tail in pairs:
                (row, span), (_, tail_span) = entities[head], entities[tail]
                place = tail_span.place
                links.append(([detail for detail in span.details if detail.tail == place], asked[row]))
            loss += self.of_pairs.loss(pair_vectors, kinds, links)
        return loss

    def forward(self, states: Tensor, entities: Sequence[tuple[int, TokenSpan]]) -> Iterator[tuple[int, Detail]]:
        """Yield details, each with its index into `entities`, which are a row of the batch and a span in it."""
        indices = [index for index, (_, span) in enumerate(entities) if span.type in self._types_with_details]
        if not indices:
            return
        entities = [entities[index] for index in indices]
        spans, vectors = self._vectors(states, entities)
        if self.of_entities:
            for index, layer, value, score in self.of_entities.answers(vectors, _kinds_of(spans)):
                yield indices[index], Detail(layer, value, score)
        if self.of_pairs and any(span.type in self._head_types for _, span in entities):
            pairs, pair_vectors, kinds = self._pairs(states, spans, vectors)
            for index, layer, value, score in self.of_pairs.answers(pair_vectors, kinds):
                head, tail = pairs[index]
                _, tail_span = entities[tail]
                yield indices[head], Detail(layer, value, score, tail_span.place)

    def logits(self, states: Tensor, entities: Sequence[tuple[int, TokenSpan]]) -> Iterator[Tensor]:
        """Yield (subjects, questions, answers) for the entities, and then for their pairs."""
        spans, vectors = self._vectors(states, entities)
        if self.of_entities:
            yield self.of_entities(vectors, _kinds_of(spans))
        if self.of_pairs:
            _, pair_vectors, kinds = self._pairs(states, spans, vectors)
            yield self.of_pairs(pair_vectors, kinds)

    def inherit_answers(self, old: DetailHead) -> None:
        for questions, old_questions in ((self.of_entities, old.of_entities), (self.of_pairs, old.of_pairs)):
            if questions and old_questions:
                questions.inherit(old_questions)

    def _vectors(self, states: Tensor, entities: Sequence[tuple[int, TokenSpan]]) -> tuple[Tensor, Tensor]:
        rows = [(row, self.kinds[span.type], span.first, span.stop) for row, span in entities]
        spans = torch.tensor(rows, device=states.device)
        return spans, self.spans(states, spans)

    def _pairs(self, states: Tensor, spans: Tensor, vectors: Tensor) -> tuple[list[list[int]], Tensor, Tensor]:
        assert self.pairs
        pairs = candidate_pairs(spans, self.related)
        head_kinds, tail_kinds = _kinds_of(spans)[pairs].unbind(1)
        kinds = head_kinds * len(self.kinds) + tail_kinds
        return pairs.tolist(), self.pairs(states, spans, vectors, pairs), kinds


def _kinds_of(spans: Tensor) -> Tensor:
    _sequences, kinds, _firsts, _stops = spans.unbind(1)
    return kinds
