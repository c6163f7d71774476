"""The linear-chain conditional random field."""

from dataclasses import dataclass

from seqlab.models.linear import LinearModel
from seqlab.training.losses import crf_loss


@dataclass(eq=False, repr=False, kw_only=True)
class CRF(LinearModel):
    """p(labels | tokens) = exp(score) / Z, normalised over whole label sequences."""

    method = "crf"
    loss = crf_loss
