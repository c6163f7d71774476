"""What an HMM's states emit: one kind a module, behind the interface in `base.py`."""

from seqlab.models.emissions.base import Emissions
from seqlab.models.emissions.categorical import Categorical
from seqlab.models.emissions.gaussian import Gaussian
from seqlab.models.emissions.independent import Independent
from seqlab.models.emissions.multinomial import Multinomial
from seqlab.models.emissions.words import WordEmissions

__all__ = ["Categorical", "Emissions", "Gaussian", "Independent", "Multinomial", "WordEmissions"]
