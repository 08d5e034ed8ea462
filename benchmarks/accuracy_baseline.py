"""The TF-IDF logistic regression that the accuracy benchmarks compare with."""

from collections.abc import Callable, Sequence

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

Predictor = Callable[[Sequence[str]], np.ndarray]


def tfidf_model(texts: Sequence[str], targets: np.ndarray, language: str, exclusive: bool = True) -> Predictor:
    """Character 1- to 3-grams for Chinese, and word 1- and 2-grams for English."""
    grams = {"analyzer": "char", "ngram_range": (1, 3)} if language == "zh" else {"ngram_range": (1, 2)}
    vectoriser = TfidfVectorizer(min_df=2, max_features=400_000, sublinear_tf=True, dtype=np.float32, **grams)
    features = vectoriser.fit_transform(texts)
    columns = [np.nan_to_num(targets).argmax(axis=1)] if exclusive else list(targets.T)
    models = [
        LogisticRegression(C=4, solver="saga", tol=1e-3, max_iter=40, random_state=0).fit(features, column)
        for column in columns
    ]

    def predict(texts: Sequence[str]) -> np.ndarray:
        features = vectoriser.transform(texts)
        found = [model.predict_proba(features) for model in models]
        return found[0] if exclusive else np.column_stack([each[:, 1] for each in found])

    return predict
