"""The linear-chain conditional random field, with its chain and without."""

from dataclasses import dataclass

from seqlab.models.likelihood import LikelihoodModel
from seqlab.training.losses import crf_loss


@dataclass(eq=False, repr=False, kw_only=True)
class CRF(LikelihoodModel):
    """p(labels | tokens) = exp(score) / Z, normalised over whole label sequences."""

    method = "crf"
    loss = crf_loss


@dataclass(eq=False, repr=False, kw_only=True)
class Logistic(CRF):
    """Logistic regression: the CRF with no weights for moves, so that each token is labelled on its own."""

    method = "logistic"
    chained = False
