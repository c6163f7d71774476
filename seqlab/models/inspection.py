"""What a model has learned, and why it labels a sentence as it does, as plain data."""

from typing import Any

import numpy as np

from seqlab.arrays import Array
from seqlab.data.corpus import Tokens
from seqlab.decoding.decoder import Decoder
from seqlab.lattice.chain import Lattice
from seqlab.lattice.inference import best_paths, marginals, path_rows
from seqlab.options import changed_options
lazy from seqlab.models.tagger import Tagger


def summary(model: Tagger, top: int = 5) -> dict[str, Any]:
    """Its options and training, and for each label the likeliest next labels and the strongest features."""
    strongest = model.strongest_features(top)
    moves = model.decoder_.head.chain.histories.moves
    classes, generative = model.classes_, model.generative
    rows = moves[: len(classes)]  # In any order, these depend on the last label alone.
    following = [
        [
            (classes[j], float(np.exp(row[j]) if generative else row[j]))
            for j in np.argsort(-row)[:top]
            if row[j] > -np.inf
        ]
        for row in rows
    ]
    return {
        "method": model.method,
        "generative": generative,
        "order": model.decoder_.head.chain.order * model.chained,
        "options": {name: value if _is_plain(value) else repr(value) for name, value in changed_options(model).items()},
        "data": model.origin_.sizes,
        "history": model.history_,
        "templates": getattr(model, "templates_", []),
        "labels": classes,
        "transitions": dict(zip(map(str, classes), following, strict=False)),
        "features": {str(label): features for label, features in strongest.items()},
    }


def _is_plain(value: Any) -> bool:
    return isinstance(value, str | int | float | list)


def explain(decoder: Decoder, tokens: Tokens, top: int, probabilistic: bool) -> list[dict[str, Any]]:
    """For each token: its label, the runner-up, and what counts most for (+) or against (-) the first over the second.

    All the reasons add up to `margin`, which is what the best path would lose if that one label changed.
    """
    decoder.profile.check([tokens])
    lattice = decoder.lattice([tokens], exact=True)
    path, chances, classes = best_paths(lattice), marginals(lattice), decoder.head.output.classes
    explained = []
    for t, (label, evidence) in enumerate(zip(path, decoder.scorer.evidence(tokens, classes), strict=True)):
        rival = int(np.where(np.arange(len(classes)) == label, -1, chances[t]).argmax())
        near = slice(max(0, t - 2), t + 3)  # No move reaches further.
        changed = np.where(np.arange(len(path))[near] == t, rival, path[near])
        with np.errstate(invalid="ignore"):
            margin = _window_score(lattice, near, path[near], t) - _window_score(lattice, near, changed, t)
            reasons = [(name, float(row[label] - row[rival]) / decoder.head.temperature) for name, row in evidence]
            reasons.append(("neighbouring labels", margin - sum(score for _, score in reasons)))
        reasons = sorted((reason for reason in reasons if abs(reason[1]) > 1e-6), key=lambda reason: -abs(reason[1]))
        explained.append({
            "token": tokens[t],
            "label": classes[label],
            "probability": float(chances[t, label]) if probabilistic else None,
            "runner_up": classes[rival],
            "runner_up_probability": float(chances[t, rival]) if probabilistic else None,
            "margin": margin,
            "reasons": reasons[:top],
        })  # fmt: skip
    return explained


def _window_score(lattice: Lattice, window: slice, labels: Array, t: int) -> float:
    """The terms of a path's score that the label at t takes part in."""
    moves, stops, contexts, _ = lattice.chain.histories
    arriving, leaving = path_rows(labels, np.array([0, len(labels)]), contexts)
    here = t - window.start
    score = moves[arriving, labels][here:].sum() + lattice.scores[t, labels[here]]
    return float(score + (stops[leaving[-1]] if window.stop >= len(lattice.scores) else 0))
