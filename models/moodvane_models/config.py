"""What a network is and what it predicts. Plain data, so reading it does not import torch."""

from dataclasses import dataclass

PAD, UNKNOWN, SENTENCE_END = 0, 1, 2  # the first ids of every word vocabulary


@dataclass(frozen=True)
class Task:
    """One set of labels. A text has exactly one of them if `exclusive`, and otherwise any number."""

    labels: tuple[str, ...]
    exclusive: bool = True
    # Calibration: the logits are multiplied by `scale` and shifted by `shift`, label by label.
    scale: tuple[float, ...] | None = None
    shift: tuple[float, ...] | None = None
    # Mean probability on dev rows of each true class: [true][label], or [absent, present][label] if not exclusive.
    confusion: tuple[tuple[float, ...], ...] | None = None


@dataclass(frozen=True)
class NetworkConfig:
    """The shape of a network. Each family reads the fields that it has a part for."""

    arch: str
    vocabulary_size: int = 0
    # Width of each embedding table, by the kind of vectors that it starts from: corpus, general or random.
    channels: tuple[tuple[str, int], ...] = (("corpus", 100),)
    hidden: tuple[int, ...] = (64,)  # per direction; several sizes run side by side, and none leaves the RNN out
    cell: str = "gru"  # or lstm
    bidirectional: bool = True
    attention: int = 64  # 0 leaves attention out
    merge: str = "concatenate"  # or average; or shared, where one RNN reads all the channels side by side
    dropout: float = 0.5
    embedding_dropout: float = 0.0
    widths: tuple[int, ...] = ()  # of the convolutions; none leaves the CNN out
    filters: int = 60
    hops: int = 2
    word_attention: bool = False
    position_encoding: bool = False
    routing_rounds: int = 3
    bert: str | None = None  # the encoder's own config.json; None reads word vectors instead
