"""A pretrained encoder from the model hub or a folder. The only code that downloads anything."""

import json
from dataclasses import dataclass
from typing import Any

from moodvane.errors import MoodvaneError

DEFAULT_BERT = {"zh": "google-bert/bert-base-chinese", "en": "sentence-transformers/all-MiniLM-L6-v2"}


@dataclass
class Bert:
    encoder: Any  # a transformers model
    tokenizer: Any  # a tokenizers.Tokenizer

    @property
    def config(self) -> str:
        settings = self.encoder.config.to_dict()
        return json.dumps({key: value for key, value in settings.items() if not key.startswith("_")})


def load_bert(name: str, **changes: Any) -> Bert:
    """`changes` replace settings of its config.json, such as num_hidden_layers to keep only the lowest layers."""
    try:
        import transformers
    except ImportError:
        raise MoodvaneError(f"{name}: needs the transformers package. Install moodvane[transformers].") from None
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        # On a CPU the fused attention's backward pass is several times slower than the plain one.
        encoder = transformers.AutoModel.from_pretrained(name, dtype="float32", attn_implementation="eager", **changes)
        tokenizer = transformers.AutoTokenizer.from_pretrained(name).backend_tokenizer
    except (OSError, ValueError) as error:
        cause = str(error).splitlines()[0]
        raise MoodvaneError(f"{name}: cannot load this BERT ({cause}). Name a model on the hub, or a folder.") from None
    encoder.pooler = None
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return Bert(encoder.eval(), tokenizer)
