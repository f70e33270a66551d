import re
from collections import Counter
from itertools import pairwise, product

import pytest
import torch
from hypothesis import given, strategies as st

from flair_clinical.layers import CrfBank

TAGS = "OBIES"


def every_path(crf, emissions, kind):
    """Each valid tag sequence's entities and probability, by enumeration."""
    entity = "BI*E|S" if crf.bioes else "BI*"
    entities, scores = [], []
    for path in product(range(crf.tags), repeat=len(emissions)):
        letters = "".join(TAGS[tag] for tag in path)
        if re.fullmatch(f"(O|{entity})*", letters):
            entities.append([match.span() for match in re.finditer(entity, letters)])
            moves = sum(crf.transitions[before, after, kind] for before, after in pairwise((0, *path, 0)))
            scores.append(moves + sum(emissions[step, kind, tag] for step, tag in enumerate(path)))
    return entities, torch.stack(scores).softmax(0)


@given(st.booleans(), st.lists(st.integers(1, 4), min_size=1, max_size=3), st.integers(0, 999))
def test_decoding_marginals_and_loss_agree_with_enumeration(bioes, lengths, seed):
    torch.manual_seed(seed)
    crf = CrfBank(chains=2, bioes=bioes).requires_grad_(False)
    crf.transitions.normal_()
    emissions = 2 * torch.randn(max(lengths), len(lengths), 2, crf.tags)
    expected, gold, loss = {}, [], 0.0
    for (row, length), kind in product(enumerate(lengths), range(2)):
        paths, probabilities = every_path(crf, emissions[:length, row], kind)
        for span in paths[probabilities.argmax()]:
            expected[(row, kind, *span)] = sum(
                p.item() for path, p in zip(paths, probabilities, strict=True) if span in path
            )
        chosen = seed % len(paths)
        gold += [(row, kind, *span, 1.0) for span in paths[chosen]]
        loss -= probabilities[chosen].log().item()
    entities, scores = crf.decode(emissions, torch.tensor(lengths))
    assert dict(zip(map(tuple, entities.tolist()), scores.tolist(), strict=True)) == pytest.approx(expected, abs=1e-4)
    assert crf.losses(emissions, torch.tensor(lengths), gold).sum().item() == pytest.approx(loss, abs=1e-3)


@pytest.mark.parametrize("bioes", [False, True])
def test_extreme_scores_give_finite_gradients_and_none_at_padding(bioes):
    torch.manual_seed(0)
    crf = CrfBank(chains=3, bioes=bioes)
    emissions = (200 * torch.randn(300, 2, 3, crf.tags)).bfloat16().requires_grad_()
    loss = crf.losses(emissions, torch.tensor([300, 5]), [(0, 1, 10, 290, 1.0)]).sum()
    loss.backward()
    assert loss.dtype == torch.float32
    assert emissions.grad.isfinite().all() and crf.transitions.grad.isfinite().all()
    assert not emissions.grad[5:, 1].any()


@given(st.booleans(), st.integers(1, 5), st.sampled_from([0.02, 0.3, 0.5]), st.integers(0, 999))
def test_a_threshold_gives_every_entity_that_is_that_likely(bioes, length, threshold, seed):
    torch.manual_seed(seed)
    crf = CrfBank(chains=2, bioes=bioes).requires_grad_(False)
    crf.transitions.normal_()
    emissions = 2 * torch.randn(length + 1, 2, 2, crf.tags)
    expected = Counter()
    for (row, own), kind in product(enumerate([length, 1]), range(2)):
        for path, probability in zip(*every_path(crf, emissions[:own, row], kind), strict=True):
            expected.update({(row, kind, *span): probability.item() for span in path})
    entities, scores = crf.decode(emissions, torch.tensor([length, 1]), threshold)
    found = dict(zip(map(tuple, entities.tolist()), scores.tolist(), strict=True))
    assert found == pytest.approx({span: p for span, p in expected.items() if p >= threshold}, abs=1e-4)


@given(st.booleans(), st.integers(0, 999))
def test_gradients_are_those_of_the_enumerated_likelihood(bioes, seed):
    torch.manual_seed(seed)
    crf = CrfBank(chains=1, bioes=bioes)
    crf.transitions.data.normal_()
    emissions = torch.randn(4, 1, 1, crf.tags, requires_grad=True)
    paths, probabilities = every_path(crf, emissions[:3, 0], 0)
    chosen = seed % len(paths)
    ours = crf.losses(emissions, torch.tensor([3]), [(0, 0, *span, 1.0) for span in paths[chosen]]).sum()
    gradients = [
        torch.autograd.grad(loss, [emissions, crf.transitions]) for loss in (ours, -probabilities[chosen].log())
    ]
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=0)


@given(st.integers(1, 4), st.integers(0, 999))
def test_a_tags_marginal_is_the_share_of_the_paths_that_have_it(length, seed):
    torch.manual_seed(seed)
    crf = CrfBank(chains=1).requires_grad_(False)
    crf.transitions.normal_()
    emissions = torch.randn(length + 1, 1, 1, crf.tags, requires_grad=True)
    paths, probabilities = every_path(crf, emissions[:length, 0], 0)
    # A path's log-probability rises with its own tags, and falls with every tag by that tag's marginal.
    (slope,) = torch.autograd.grad(probabilities[paths.index([])].log(), emissions)
    all_outside = torch.eye(crf.tags)[0]
    torch.testing.assert_close(crf.marginals(emissions, torch.tensor([length])), all_outside - slope, atol=1e-4, rtol=0)


def test_a_crf_that_learns_from_uncertain_entities_ends_as_uncertain():
    crf, length = CrfBank(chains=1), torch.tensor([4])
    emissions = torch.zeros(4, 1, 1, crf.tags, requires_grad=True)
    optimizer = torch.optim.Adam([emissions, *crf.parameters()], 0.2)
    for _ in range(150):
        optimizer.zero_grad()
        crf.losses(emissions, length, [(0, 0, 0, 3, 0.6), (0, 0, 1, 3, 0.3)]).sum().backward()
        optimizer.step()
    entities, scores = crf.decode(emissions, length, 0.05)
    assert entities.tolist() == [[0, 0, 0, 3], [0, 0, 1, 3]]
    assert scores.tolist() == pytest.approx([0.6, 0.3], abs=0.02)
