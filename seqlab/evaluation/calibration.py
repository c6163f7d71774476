"""Whether a model is right as often as it says."""

from typing import Any

import numpy as np

from seqlab.arrays import Array

BINS = 10


def calibration(confidence: Array, right: Array) -> dict[str, Any]:
    """Tokens go in bins by the probability of their chosen label. `error` is the mean gap to their bin's accuracy."""
    bins = np.minimum((confidence * BINS).astype(np.int64), BINS - 1)
    counts, claimed, hits = (np.bincount(bins, weights, BINS) for weights in (None, confidence, right))
    return {
        "error": float(np.abs(claimed - hits).sum() / counts.sum()),
        "mean_confidence": float(confidence.mean()),
        "bins": [
            {
                "confidence": float(claimed[k] / counts[k]),
                "accuracy": float(hits[k] / counts[k]),
                "tokens": int(counts[k]),
            }
            for k in np.flatnonzero(counts)
        ],
    }
