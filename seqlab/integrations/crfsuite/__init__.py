"""For programs written for python-crfsuite (`Trainer`, `Tagger`) or sklearn-crfsuite (`CRF`)."""

from seqlab.integrations.crfsuite.estimator import CRF
from seqlab.integrations.crfsuite.tagger import Tagger
from seqlab.integrations.crfsuite.trainer import Trainer

ItemSequence = list  # python-crfsuite's wrapper saves it a conversion. A list does as well here.

__all__ = ["CRF", "ItemSequence", "Tagger", "Trainer"]
