"""A shipped model's card. benchmarks/accuracy.py fills in its figures."""

from moodvane.learning.recipe.sets import NONE_STATED, SETS, TOXICITY
from moodvane.learning.recipe.steps import MAX_TOKENS, VECTOR_SIZE, Materials
from moodvane.learning.recipe.transformer import FIRST, SECOND, TOXIC_BERT
from moodvane.learning.tables import table

CARD = """# Moodvane's {name} model

Sentiment (negative, neutral, positive) and toxicity ({kinds}) from one BiGRU-attention network:
{hidden} hidden, {words:,} words, and a corpus and a general vector of {size} for each. It reads the first and last
{half} tokens of a long text.

## Data

{data}

Only training rows were used, and none whose normalised text is also in a dev or test split. "None stated" means that
the copy read names no licence: check that this suits your use. The model-written rows are filled-in patterns for
questions, facts, negation, emoji, complaints, insults and harmless mentions of groups. Rows of the sentiment sets carry
weak toxicity labels from word lists.

A first student trained for {epochs} epochs. Its teacher, {teacher}
(Apache-2.0), was tuned on a sample of the same rows, and gave soft labels and the general vectors.
{further}

## Figures

On test rows, less bare reposts. Polar is the accuracy of positive against negative; recall is the mean over three
classes. TF-IDF is one logistic regression on the same labelled rows. The other peer is measured on 500 rows a set.

<!-- figures {language} -->
<!-- end -->

## Weak spots

- Sarcasm, and opinions that are implied but not worded, are mostly missed.
- Neutral covers both "no opinion" and "mixed", as three-star reviews do. It is the least reliable class.
- The sentiment is the whole comment's, not that towards any one brand or person in it.
- Probabilities are calibrated on the domains above. On another subject, correct the shares with `moodvane labels`.
{weak}
- Toxicity is for trends. Do not use it to punish a person or remove a comment unread.
"""
FURTHER = {
    "zh": f"""The shipped weights are a second student's. It learnt from the first, from an n-gram model, from a
character BiGRU, and from {SECOND["zh"].encoder} (Apache-2.0) tuned on a sample of the rows.""",
    "en": f"""The shipped weights are a second student's, which is the first less its least useful units. It learnt from
the first, from an n-gram model, from {SECOND["en"].encoder} tuned on a sample of the rows, and from
{TOXIC_BERT}, which was trained on Jigsaw's training set (both Apache-2.0).""",
}
WEAK = {
    "zh": """- A plain fact about goods, hotels or travel is sometimes read as praise or complaint.
- Cantonese, slang newer than 2020 and insults spelled in disguise are poorly covered.
- COLD covers race, gender and region, so serious talk about those is flagged more than other talk. Other insults were
  learnt from a word list and patterns: swearing about a thing can be flagged, and polite cruelty is missed.""",
    "en": """- Swearing is flagged even when it is friendly, and Davidson's labels are known to count
  African-American English as offensive more often.
- A plain fact that reads like part of a review is sometimes taken for praise.
- Angry talk about politics is flagged more often than other complaints.
- `civil_toxic_spans_types` gave the shipped weights only its texts; the teachers labelled them.
- `severe_toxic`, `threat` and `identity_hate` had only a few hundred real examples each.""",
}


def shipped_card(materials: Materials, hidden: int, epochs: int) -> str:
    language, known = materials.language, {source.name: source for source in SETS[materials.language]}
    rows = []
    for name, count in materials.rows["set"].value_counts(sort=False).items():
        source = known.get(name.removesuffix(" sentences"))
        if name == "written":
            rows.append(("model-written patterns", "", f"{count:,}", "Moodvane's own"))
        else:
            domain = known[name].domain if name in known else ""
            rows.append((name, domain, f"{count:,}", source.terms if source else NONE_STATED))
    return CARD.format(
        name={"zh": "Chinese", "en": "English"}[language],
        language=language,
        kinds=", ".join(TOXICITY[language]),
        words=len(materials.reader.vocabulary),
        size=VECTOR_SIZE,
        half=MAX_TOKENS // 2,
        data=table(["Set", "Domain", "Rows", "Terms"], rows),
        teacher=FIRST[language].encoder,
        hidden=hidden,
        epochs=epochs,
        further=FURTHER[language],
        weak=WEAK[language],
    )
