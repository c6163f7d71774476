"""DNA as a caller may give it: a genome, or a dict of strings or Biopython's objects."""

from collections.abc import Collection, Mapping
from typing import Any

from seqlab.data.genomes import Genome
from seqlab.errors import InputTypeError, OptionError

_TEXT = str, bytes, bytearray


def as_genome(genome: Genome | Mapping[str, object], circular: bool | Collection[str] | None = None) -> Genome:
    if isinstance(genome, Mapping):
        # Biopython's records and sequences are taken too.
        letters: dict[str, Any] = {name: getattr(each, "seq", each) for name, each in genome.items()}
        genome = Genome({name: str(each) if hasattr(each, "defined") else each for name, each in letters.items()})
    if not isinstance(genome, Genome):
        raise InputTypeError(f"Give {{'contig': 'ATGC...'}} or the result of read_genome, not {genome!r:.40}.")
    if not all(issubclass(kind, _TEXT) for kind in set(map(type, genome.sequences.values()))):
        name, odd = next(item for item in genome.sequences.items() if not isinstance(item[1], _TEXT))
        raise InputTypeError(f"The sequence of {name!r:.60} must be a string or bytes, not {odd!r:.40}.")
    if circular is None:
        return genome
    if circular is True:
        names = set(genome.sequences)
    elif isinstance(circular, str):
        names = {circular}
    else:
        names = set(circular or ())
    if unknown := names - genome.sequences.keys():
        raise OptionError(f"There is no contig {min(unknown, key=str)!r:.60} to be circular.")
    return Genome(genome.sequences, names)
