"""hmmlearn's models on seqlab's kernels. Import them from here in place of `hmmlearn.hmm`."""

from seqlab.integrations.hmmlearn.discrete import CategoricalHMM, MultinomialHMM, PoissonHMM
from seqlab.integrations.hmmlearn.gaussian import GaussianHMM
from seqlab.integrations.hmmlearn.mixture import GMMHMM

__all__ = ["GMMHMM", "CategoricalHMM", "GaussianHMM", "MultinomialHMM", "PoissonHMM"]
