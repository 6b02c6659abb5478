"""Whether targets can be told from distractors without the instruction."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .scene_draft import SceneDraft

# Above this, a build warns.
MOST_AUC = 0.55

_FOLDS = 5
_FEWEST_SETS = 20


def placement_auc(scenes: Sequence[SceneDraft], seed: int) -> float | None:
    """The better of a linear model and a forest, on each box's place, size and cover."""
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    rows = [(scene, box) for scene in scenes for box in scene.key.boxes]
    features = []
    for _, box in rows:
        x, y = (box.left + box.right) / 2, (box.top + box.bottom) / 2
        width, height = box.right - box.left, box.bottom - box.top
        features.append(
            [x, y, np.hypot(x - 0.5, y - 0.5), width, height, width * height, box.visible]
        )
    models = (
        make_pipeline(StandardScaler(), LogisticRegression()),
        RandomForestClassifier(100, min_samples_leaf=10, random_state=seed % 2**32),
    )
    return _best_auc(models, np.array(features), [(scene, box.tool) for scene, box in rows])


def name_auc(scenes: Sequence[SceneDraft]) -> float | None:
    """From the tool's name alone, which tells if some tools are mostly distractors."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder

    rows = [(scene, name) for scene in scenes for name in scene.key.tools]
    model = make_pipeline(OneHotEncoder(handle_unknown="ignore"), LogisticRegression())
    return _best_auc([model], np.array([[name] for _, name in rows]), rows)


def _best_auc(
    models: Sequence[Any], features: Any, rows: Sequence[tuple[SceneDraft, str]]
) -> float | None:
    """The scenes of one set have the same targets, so they share a fold."""
    from sklearn.model_selection import GroupKFold, cross_val_score

    sets = [scene.set_id for scene, _ in rows]
    if len(set(sets)) < _FEWEST_SETS:
        return None
    is_target = [name in scene.key.targets for scene, name in rows]
    folds = {"groups": sets, "cv": GroupKFold(_FOLDS), "scoring": "roc_auc"}
    best = max(cross_val_score(model, features, is_target, **folds).mean() for model in models)
    return round(float(best), 4)
