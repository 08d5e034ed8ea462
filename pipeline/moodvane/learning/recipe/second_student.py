"""The shipped model itself, which starts from the first student, has more teachers, and is smaller."""

from dataclasses import replace

import torch

from moodvane.learning.recipe.lessons import chinese_lessons, english_lessons
from moodvane.learning.recipe.steps import Materials
from moodvane.learning.recipe.student import TRAINING, drawing
from moodvane.learning.recipe.transformer import log_progress, shipped_tasks
from moodvane.learning.vectors import has_bfloat16
from moodvane.scoring.model import TextModel
from moodvane_models.networks.families import build_network
from moodvane_models.training.pruning import narrowed
from moodvane_models.training.trainer import train

CONFIGS = {
    # Fresh fragments do the work of adversarial noise.
    "zh": replace(TRAINING, epochs=3, embedding_rate=5e-3, word_dropout=0.01, adversarial=0.0),
    "en": replace(TRAINING, epochs=2, learning_rate=2e-3, embedding_rate=3e-3, adversarial=0.5),
}


def second_student(first: TextModel, materials: Materials, epochs: int) -> TextModel:
    language, tasks = materials.language, shipped_tasks(materials.language)
    rows, targets = (chinese_lessons if language == "zh" else english_lessons)(first, materials, epochs)
    torch.manual_seed(0)
    if language == "zh":
        shape = replace(first.network.config, merge="shared", hidden=(96,), attention=32)
        network = build_network(replace(shape, dropout=0.0, embedding_dropout=0.03), tasks)
        network.embeddings.load_state_dict(first.network.embeddings.state_dict())
    else:  # one shared BiGRU would be faster still, but loses up to a point on English reviews
        network = narrowed(first.network, tasks, hidden=48, attention=32, dropout=0.0, embedding_dropout=0.05)
    draw = drawing(first.encode(rows["text"].tolist(), language), targets, rows["weight"].to_numpy())
    config = replace(CONFIGS[language], epochs=min(epochs, CONFIGS[language].epochs), bfloat16=has_bfloat16())
    train(network, tasks, draw, None, config, None, log_progress)
    return replace(first, tasks=tasks, network=network)
