"""Fit one table of weights for `kg_ingest.english.learned.chances`."""

from __future__ import annotations

import json
from collections import Counter
from pathlib import Path

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict

from kg_ingest.english.learned.chances import Signs

DATA = Path(__file__).parents[1] / "ingest/kg_ingest/data"
_RAREST = 5  # rows that a sign must be in


def fit(judged: str, rows: list[tuple[Signs, bool]]) -> None:
    """Write the weights, and print how they do on rows that they were not fitted to."""
    seen = Counter(name for signs, _ in rows for name, value in signs.items() if value)
    columns = DictVectorizer(sparse=False)
    table = columns.fit_transform([{k: float(v) for k, v in signs.items() if seen[k] >= _RAREST} for signs, _ in rows])
    right, model = np.array([right for _, right in rows]), LogisticRegression(C=0.5, max_iter=2000)
    chances = cross_val_predict(model, table, right, method="predict_proba")[:, 1]
    print(f"{judged}: {right.sum()} of {len(rows)} are right")
    for least in (0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8):
        print(f"  above {least}: {right[chances > least].sum()} right, {(~right[chances > least]).sum()} wrong")
    model.fit(table, right)
    weights = {"": model.intercept_[0], **dict(zip(columns.feature_names_, model.coef_[0], strict=True))}
    text = json.dumps({name: round(weight, 2) for name, weight in weights.items()}, indent=0)
    (DATA / f"weights-{judged}.json").write_text(text + "\n", encoding="utf-8")
