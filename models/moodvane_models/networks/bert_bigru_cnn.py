"""BERT's token vectors through a BiGRU, attention and a TextCNN. Each part can be left out, BERT included."""

import json

from torch import Tensor, nn

from moodvane_models.config import NetworkConfig, Task
from moodvane_models.layers.attention import AdditiveAttention
from moodvane_models.layers.pooling import ConvolutionPooling, is_token, masked_mean
from moodvane_models.layers.recurrent import GRU
from moodvane_models.networks.base import Heads, Network, Output


class BertBiGruCnn(Network):
    def __init__(self, config: NetworkConfig, tasks: dict[str, Task]) -> None:
        super().__init__(config)
        self.bert = _empty_encoder(config.bert) if config.bert else None
        size = json.loads(config.bert)["hidden_size"] if config.bert else self.embedding_size
        self.gru = GRU(size, config.hidden[0]) if config.hidden else None
        size = 2 * config.hidden[0] if config.hidden else size
        self.attention = AdditiveAttention(size, config.attention) if config.attention else None
        self.cnn = ConvolutionPooling(size, config.widths, config.filters) if config.widths else None
        self.heads = Heads(self.cnn.size if self.cnn else size, tasks, config.dropout)

    def forward(self, ids: Tensor, lengths: Tensor) -> Output:
        if self.bert:
            states = self.bert(ids, attention_mask=is_token(lengths, ids.shape[1])).last_hidden_state.float()
            states = self.gru(states, lengths) if self.gru else states  # [B, T, D]
        else:
            states = self.read_words(self.gru, ids, lengths) if self.gru else self.embed(ids)
        weights = None
        if self.attention:
            _, weights = self.attention(states, lengths)  # [B, T]
            # Times the length, the mean weight is 1, and a long text's states are no fainter than a short one's.
            states = states * (weights * lengths[:, None])[:, :, None]
        features = self.cnn(states, lengths) if self.cnn else masked_mean(states, lengths)  # [B, F]
        return Output(self.heads(features), weights)


def _empty_encoder(config: str) -> nn.Module:
    from transformers import AutoConfig, AutoModel

    encoder = AutoModel.from_config(AutoConfig.for_model(**json.loads(config)), trust_remote_code=False)
    encoder.pooler = None
    return encoder
