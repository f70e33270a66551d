"""Two annotations of the same texts."""

from hypothesis import strategies as st

from flair_clinical import Document, Entity
from tests.samples import marked

TEXT = "ab cd ef gh"


def one_of_each_error():
    """Gold and predicted, with one right entity and one error of each kind."""
    gold = "[Disease cáncer de [Body_Part colon]], [Finding tos], [Finding dolor agudo], [Disease asma], control"
    guess = "[Disease cáncer] de [Body_Part colon], [Disease tos], [Disease dolor] agudo, asma, [Procedure control]"
    return [marked(gold, "a")], [marked(guess, "a")]


@st.composite
def crowded_documents(draw):
    """One short text, so that entities nest, cross and repeat."""
    entities = []
    for _ in range(draw(st.integers(0, 6))):
        size = draw(st.sampled_from([2, 2, 2, 4]))
        edges = sorted(draw(st.sets(st.sampled_from([0, 2, 3, 5, 6, 8, 11]), min_size=size, max_size=size)))
        fragments = tuple(zip(edges[::2], edges[1::2], strict=True)) if size > 2 else ()
        name = draw(st.sampled_from("ABC"))
        entities.append(Entity(edges[0], edges[-1], TEXT[edges[0] : edges[-1]], name, fragments=fragments))
    return Document(TEXT, entities)
