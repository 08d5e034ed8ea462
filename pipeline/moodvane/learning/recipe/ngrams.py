"""A linear reader of n-grams. It is weaker than a BiGRU, but makes other mistakes, so its vote is worth having."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

_GRAMS = {
    "zh": {"analyzer": "char", "ngram_range": (1, 3)},
    "en": {"token_pattern": r"[\w']+|[^\w\s]", "ngram_range": (1, 2)},
}


class NGrams:
    """A logistic regression for each of three questions: positive or negative, neutral, and toxic."""

    def __init__(self, rows: pd.DataFrame, language: str) -> None:
        rows = rows[rows["positive"].notna() | (rows["domain"] == "offence")]
        self._vectoriser = TfidfVectorizer(min_df=3, sublinear_tf=True, dtype=np.float32, **_GRAMS[language])
        features, weights = self._vectoriser.fit_transform(rows["text"]), rows["weight"].to_numpy()
        questions = [  # the rows that can answer, their answers, C, and whether telling n-grams are scaled up
            (rows["positive"].notna() & (rows["neutral"] != 1), rows["positive"] > 0.5, 4, True),
            (rows["neutral"].notna(), rows["neutral"] > 0.5, 2, False),
            (rows["domain"] == "offence", rows["toxic"] == 1, 4, True),
        ]
        self._weights, self._biases = np.zeros((features.shape[1], 3)), np.zeros(3)
        for number, (asked, answers, c, scaled) in enumerate(questions):
            x, y, weight = features[asked.to_numpy()], answers[asked].to_numpy(), weights[asked]
            yes, no = (1 + (weight * side) @ x.sign() for side in (y, ~y))
            scale = (np.abs(np.log(yes / yes.sum() * no.sum() / no)) + 0.3) ** scaled  # Wang and Manning, 2012
            model = LogisticRegression(C=c, solver="liblinear", dual=True, tol=1e-2, random_state=0)
            model.fit(x @ sparse.diags(scale), y, sample_weight=weight)
            self._weights[:, number], self._biases[number] = model.coef_[0] * scale, model.intercept_[0]

    def opinions(self, texts: list[str]) -> dict[str, np.ndarray]:
        positive, neutral, toxic = expit(self._vectoriser.transform(texts) @ self._weights + self._biases).T
        sentiment = np.column_stack([(1 - positive) * (1 - neutral), neutral, positive * (1 - neutral)])
        return {"sentiment": sentiment, "toxicity": toxic[:, None]}
