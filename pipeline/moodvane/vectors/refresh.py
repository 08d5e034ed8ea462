"""The refresh stage: for each language, a new version of the sentiment model in use, promoted if the gate allows."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from moodvane.home import Home
from moodvane.labels.stored import Labels
from moodvane.progress import Progress, silent
from moodvane.scoring.model import TextModel
from moodvane.scoring.store import ModelStore
from moodvane.text.prepare import prepare
from moodvane.vectors.corpus import recent_comments
from moodvane.vectors.gate import Verdict, judge
from moodvane.vectors.learn import NewWord, Refused, learn_words

_GATE_COMMENTS = 20_000
_COMPARABLE = 0.01  # if no share moves by more, alerts go on comparing days across the change of version


@dataclass
class Outcome:
    language: str
    parent: str
    comments: int
    result: str  # promoted, held, unchanged or refused
    reason: str = ""
    version: str | None = None
    gate: Verdict | None = None
    new_words: list[NewWord] = field(default_factory=list)


def refresh(home: Home, languages: Sequence[str], promote: bool = True, progress: Progress = silent) -> list[Outcome]:
    scratch = home.path / "cache" / "refresh"  # under the lock, so the next refresh clears what a killed one left
    with home.lock("refresh"):
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir(parents=True)
        try:
            return [_refresh(home, language, scratch, promote, progress) for language in languages]
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


def _refresh(home: Home, language: str, scratch: Path, promote: bool, progress: Progress) -> Outcome:
    store = ModelStore(home)
    parent = next(
        head.version for head in store.lineup().heads if (head.task, head.language) == ("sentiment", language)
    )
    texts = recent_comments(home, language, scratch / f"{language}.txt")
    model = TextModel.load(store.folder(parent))
    try:
        if parent != store.promoted[language][-1]:
            raise Refused(f"{parent} is not the model last promoted; put it to use with `moodvane models promote`")
        names = _names(home, language)
        words = learn_words(model, language, texts, names, progress)
    except Refused as refusal:
        return Outcome(language, parent, texts.count, "refused", str(refusal))
    if not words:
        return Outcome(language, parent, texts.count, "unchanged", "no new words")

    model.card += (
        f"\n## Refreshed\n\n{parent} with {len(words):,} new words, learnt without labels from {texts.count:,} of its "
        "home's comments. The figures above were measured before that.\n"
    )
    is_half = all(
        weight.half().float().equal(weight)
        for name, weight in model.network.named_parameters()
        if "embeddings" not in name
    )
    model.save(scratch / language, half=is_half)
    old, new = TextModel.load(store.folder(parent)), TextModel.load(scratch / language)
    labels, recent = Labels(home.lake).by_key.values(), list(texts.sample(_GATE_COMMENTS))
    verdict = judge(old, new, language, recent, labels, home.settings.refresh.max_share_change)
    comparable = not verdict.objections and verdict.share_change <= _COMPARABLE
    version = store.install(scratch / language, "refresh", parent=parent, comparable=comparable)
    reason = "; ".join(verdict.objections) or ("" if promote else "--no-promote")
    if not reason and ModelStore(home).promoted[language][-1] != parent:
        reason = "another version was promoted meanwhile"
    if not reason:
        store.promote(version)
    return Outcome(language, parent, texts.count, "held" if reason else "promoted", reason, version, verdict, words)


def _names(home: Home, language: str) -> list[str]:
    """The dictionary is for Jieba; English words have spaces to keep them apart."""
    names = prepare(home.settings.dictionary).texts if language == "zh" else []
    return list(dict.fromkeys(name for name in names if name and " " not in name))
