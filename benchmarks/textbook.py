"""The script that Moodvane is measured against: pandas, jieba, two padded nn.GRU channels, daily counts to SQLite.

    python benchmarks/textbook.py DUMP.csv OUT.db

Its weights are random, which costs the same as trained ones.
"""

import sqlite3
import sys

import jieba
import pandas as pd
import torch
from torch import nn

WORDS, LENGTH, BATCH = 50_000, 60, 256


class Channel(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embedding = nn.Embedding(WORDS, 300)
        self.gru = nn.GRU(300, 128, batch_first=True, bidirectional=True)
        self.attention = nn.Sequential(nn.Linear(256, 128), nn.Tanh(), nn.Linear(128, 1, bias=False))

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        states, _ = self.gru(self.embedding(ids))
        return (self.attention(states).softmax(dim=1) * states).sum(dim=1)


@torch.no_grad()
def main(dump: str, database: str) -> None:
    frame, vocabulary = pd.read_csv(dump), {"": 0}
    rows = []
    for text in frame["text"]:
        ids = [vocabulary.setdefault(word, len(vocabulary)) % WORDS for word in jieba.lcut(text)[:LENGTH]]
        rows.append(ids + [0] * (LENGTH - len(ids)))
    channels, head = [Channel().eval(), Channel().eval()], nn.Linear(512, 3)
    batches = torch.tensor(rows).split(BATCH)
    frame["label"] = torch.cat([head(torch.cat([each(ids) for each in channels], 1)).argmax(1) for ids in batches])
    frame["day"] = pd.to_datetime(frame["created_at"]).dt.date
    frame.groupby(["day", "label"]).size().to_sql("daily", sqlite3.connect(database), if_exists="replace")


if __name__ == "__main__":
    main(*sys.argv[1:])
