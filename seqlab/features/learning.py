"""Shows training data to any extractor."""

from typing import Any, NamedTuple

import numpy as np

from seqlab.arrays import Array
from seqlab.data.shards import Shards
from seqlab.features.attributes import Attributes, Features
from seqlab.features.dicts import DictFeatures
from seqlab.features.enriched import EnrichedFeatures
from seqlab.features.residues import ResidueFeatures
from seqlab.features.template_learning import Deferred, learn_templates
from seqlab.features.templated import TemplateFeatures
from seqlab.features.vectors import VectorFeatures
from seqlab.features.word_vectors import WithVectors

type TrainingAttributes = Attributes | Deferred | WithVectors  # The last two make theirs a part at a time.


class Learned(NamedTuple):
    features: Features  # knows the new attributes as well as the earlier ones
    attributes: Shards[TrainingAttributes]
    moved: Array  # the new id of each earlier attribute


def learn(features: Features, sequences: Shards[Any], labels: Shards[Array]) -> Learned:
    """`labels` has an id for each position, negative where the label is unknown."""
    unmoved = np.arange(features.size)
    match features:
        case TemplateFeatures():
            return Learned(*learn_templates(features, sequences, labels))  # type: ignore[arg-type]
        case EnrichedFeatures():
            words = features.words(sequences.whole("A model with word lists or vectors"))
            templated, data, moved = learn_templates(features.templated, Shards([words]), labels)
            grown, moved = features.around(templated, moved)
            return Learned(grown, Shards([grown.with_vectors(data.parts[0], words)]), moved)
        case DictFeatures() if not sequences.is_whole:
            names = [name for own in sequences.gather(_names_in) for name in own]
            features = features.learn([[names]])[0]
        case DictFeatures() | VectorFeatures():
            features, attributes = features.learn(sequences.whole("A linear model on vectors"))
            return Learned(features, Shards([attributes]), unmoved)
    assert isinstance(features, DictFeatures | ResidueFeatures)  # The latter has nothing to learn.
    return Learned(features, sequences.apply(features.extract), unmoved)


def _names_in(sequences: Any) -> list[str]:
    return DictFeatures().learn(sequences)[0].attributes
