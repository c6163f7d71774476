"""The maximum-entropy Markov model."""

from dataclasses import dataclass

from seqlab.lattice.local import normalise_locally
from seqlab.models.likelihood import LikelihoodModel
from seqlab.training.losses import memm_loss


@dataclass(eq=False, repr=False, kw_only=True)
class MEMM(LikelihoodModel):
    """p(labels | tokens) = the product of p(label | previous label, tokens), each normalised on its own."""

    method = "memm"
    loss = memm_loss
    normalise = normalise_locally
