"""Replace common sentiment words by invented ones, and see how much accuracy a refresh wins back.

python benchmarks/slang.py DATA_FOLDER [--split dev]
"""

import argparse
import re
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from moodvane.scoring.model import TextModel
from moodvane.scoring.model_info import shipped_path
from moodvane.text.prepare import prepare
from moodvane.vectors.corpus import Lines
from moodvane.vectors.learn import learn_words

SETS = {
    "online_shopping_10_cats": "zh",
    "waimai_10k": "zh",
    "googleplay_reviews": "en",
    "tweeteval_sentiment": "en",
    "yelp_stars": "en",
}
WORDS = {
    "zh": "不错 满意 喜欢 好吃 很好 推荐 方便 干净 值得 好评 很快 谢谢 "
    "失望 垃圾 差评 难吃 太差 很差 不好 太慢 糟糕 后悔 恶心 坑人",
    "en": "great good love best amazing awesome excellent nice fun delicious friendly perfect "
    "bad worst terrible horrible awful annoying hate useless rude disappointed poor sucks",
}


def invent(language: str, count: int, random: np.random.Generator) -> list[str]:
    if language == "en":
        return [
            "".join(random.choice(list(each)) for each in ("bdgkvz", "aeiou", "lmnr", "bdgkvz", "aeiou", "xq"))
            for _ in range(count)
        ]
    characters = list(
        random.permutation(
            list(
                "咕叽啵噜嘟呱喵咩哒唧芋薯栗柚桔椰鲸鹅獭鸦蓝紫靛橙铜锡铝锌舟帆桨舵杉柏榆槐溪潭沼泊巷坊亭阁笛箫鼓锣毡绒绸缎"
            )
        )
    )
    return [characters.pop() + characters.pop() for _ in range(count)]


def substitute(texts: list[str], language: str, slang: dict[str, str]) -> list[str]:
    pattern = re.compile(("{}" if language == "zh" else r"\b(?:{})\b").format("|".join(slang)))
    return [pattern.sub(lambda match: slang[match[0]], text) for text in texts]


def polar_accuracy(model: TextModel, language: str, texts: list[str], positive: np.ndarray) -> float:
    scores = model.score(model.encode(texts, language))["sentiment"]
    return float(((scores[:, 2] > scores[:, 0]) == positive).mean() * 100)


def read(path: Path, language: str, split: str) -> tuple[list[str], list[str], np.ndarray]:
    """Unlabelled texts to refresh on, and held-out polar texts with their labels."""
    frame = pd.read_parquet(path)
    prepared = prepare(frame["text"].tolist())
    frame = frame.assign(text=prepared.texts)[np.array(prepared.languages) == language]
    held = frame[(frame["split"] == split) & (frame["label"] != "neutral")]
    return (
        frame.loc[frame["split"] == "train", "text"].unique().tolist(),
        held["text"].tolist(),
        (held["label"] == "positive").to_numpy(),
    )


def refreshed(language: str, texts: list[str]) -> TextModel:
    model = TextModel.load(shipped_path(language))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "corpus.txt")
        path.write_text("".join(f"{text[:1000]}\n" for text in texts), "utf-8")
        learn_words(model, language, Lines(path, len(texts)))
    return model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", default="test")
    arguments = parser.parse_args()
    print(
        "| Set | Comments | Original | With slang | After refresh | Won back | Original text after refresh |\n"
        + "|---" * 7
        + "|"
    )
    for name, language in SETS.items():
        corpus, texts, positive = read(arguments.data / f"{name}.parquet", language, arguments.split)
        words = WORDS[language].split()
        slang = dict(zip(words, invent(language, len(words), np.random.default_rng(0)), strict=True))
        changed = substitute(texts, language, slang)
        before, after = TextModel.load(shipped_path(language)), refreshed(language, substitute(corpus, language, slang))
        original, hurt, healed, kept = (
            polar_accuracy(model, language, each, positive)
            for model, each in ((before, texts), (before, changed), (after, changed), (after, texts))
        )
        won_back = (healed - hurt) / (original - hurt)
        figures = f"{original:.1f} | {hurt:.1f} | {healed:.1f} | {won_back:.0%} | {kept:.1f}"
        print(f"| {name} | {len(corpus):,} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
