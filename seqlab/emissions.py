"""What an HMM's states can emit."""

from seqlab.scorers.emissions import (
    Bernoulli,
    Categorical,
    Emissions,
    Gaussian,
    Independent,
    KernelDensity,
    Multinomial,
    NegativeBinomial,
    Poisson,
    Regression,
    WordEmissions,
)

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
