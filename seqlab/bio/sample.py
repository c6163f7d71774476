"""A bounded sample of any number of contigs, which does not depend on their order."""

import zlib
from collections.abc import Iterable
from typing import NamedTuple

from seqlab.data.genomes import Genome

MOST_BASES = 24_000_000
SHORTEST = 500  # Shorter contigs say too little about their genome.


class Sample(NamedTuple):
    genome: Genome  # with its longest contigs first
    n_bases: int  # of the whole input

    @classmethod
    def of(cls, batches: Iterable[Genome], shortest: int = SHORTEST) -> Sample:
        """The contigs with the lowest checksums."""
        kept: list[tuple[int, str, str, bool]] = []
        n_bases = 0
        ceiling = 2**32
        for batch in batches:
            n_bases += batch.size
            long = ((name, letters) for name, letters in batch.sequences.items() if len(letters) >= shortest)
            kept += [(_checksum(letters), name, letters, name in batch.circular) for name, letters in long]
            kept.sort()
            size = 0
            for k, (checksum, _, letters, _) in enumerate(kept):
                if checksum >= ceiling or size >= MOST_BASES:
                    ceiling, kept = min(ceiling, checksum), kept[:k]
                    break
                size += len(letters)
        kept.sort(key=lambda contig: -len(contig[2]))
        circular = {name for _, name, _, is_circular in kept if is_circular}
        return cls(Genome({name: letters for _, name, letters, _ in kept}, circular), n_bases)


def _checksum(letters: str | bytes) -> int:
    checksum = 0
    for start in range(0, len(letters), 1_000_000):  # A chromosome is not copied whole.
        part = letters[start : start + 1_000_000]
        checksum = zlib.crc32((part.encode("ascii", "replace") if isinstance(part, str) else part).upper(), checksum)
    return checksum
