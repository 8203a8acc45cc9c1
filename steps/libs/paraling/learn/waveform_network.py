"""The end-to-end network: convolutions within 40 ms chunks of waveform, and LSTMs across them."""

import torch
from torch import nn

CHUNK = 640


class WaveformNetwork(nn.Module):
    """From samples (clips, chunks × 640) to the mean over chunks of the logits (clips, classes)."""

    def __init__(self, filters: int, cells: int, classes: int) -> None:
        super().__init__()
        self.band = nn.Conv1d(1, filters, 80, stride=2, padding=40, bias=False)
        self.envelope = nn.Conv1d(filters, filters, 8, padding=4)
        self.norm = nn.LayerNorm(4 * filters)
        self.lstm = nn.LSTM(4 * filters, cells, num_layers=2, batch_first=True)
        self.output = nn.Linear(cells, classes)

    def forward(self, samples: torch.Tensor) -> torch.Tensor:
        bands = self.band(samples.reshape(-1, 1, CHUNK))
        # The logarithm gives the filters' envelopes the range of a log spectrum.
        envelopes = nn.functional.max_pool1d(bands.abs(), 10).add(0.01).log()
        pooled = nn.functional.max_pool1d(self.envelope(envelopes).relu(), 8)
        chunks = self.norm(pooled.reshape(len(samples), -1, self.lstm.input_size))
        with torch.autocast(samples.device.type, enabled=False):
            return self.output(self.lstm(chunks.float())[0]).mean(dim=1)
