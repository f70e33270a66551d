import torch

from flair_clinical.layers import BiLSTM


def test_a_padded_batch_gives_what_pytorch_gives_for_each_sequence_alone():
    torch.manual_seed(0)
    ours, reference = BiLSTM(3, 4, layers=2), torch.nn.LSTM(3, 4, num_layers=2, bidirectional=True)
    reference.load_state_dict(
        {
            name.replace("l0", f"l{layer}{suffix}"): weight
            for suffix, lstms in (("", ours.forwards), ("_reverse", ours.backwards))
            for layer, lstm in enumerate(lstms)
            for name, weight in lstm.state_dict().items()
        }
    )
    inputs, lengths = torch.randn(6, 3, 3), [2, 6, 1]
    states = ours(inputs, torch.tensor(lengths))
    for row, length in enumerate(lengths):
        torch.testing.assert_close(states[:length, row], reference(inputs[:length, row])[0])
