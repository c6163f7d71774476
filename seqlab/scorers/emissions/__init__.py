"""What an HMM's states emit: one kind a module, behind the interface in `base.py`."""

from seqlab.scorers.emissions.base import Emissions
from seqlab.scorers.emissions.bernoulli import Bernoulli
from seqlab.scorers.emissions.categorical import Categorical
from seqlab.scorers.emissions.gaussian import Gaussian
from seqlab.scorers.emissions.independent import Independent
from seqlab.scorers.emissions.kernel_density import KernelDensity
from seqlab.scorers.emissions.multinomial import Multinomial
from seqlab.scorers.emissions.negative_binomial import NegativeBinomial
from seqlab.scorers.emissions.poisson import Poisson
from seqlab.scorers.emissions.regression import Regression
from seqlab.scorers.emissions.words import WordEmissions

__all__ = [
    "Bernoulli",
    "Categorical",
    "Emissions",
    "Gaussian",
    "Independent",
    "KernelDensity",
    "Multinomial",
    "NegativeBinomial",
    "Poisson",
    "Regression",
    "WordEmissions",
]
