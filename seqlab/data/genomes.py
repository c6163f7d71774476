"""Plain data: genomes, with their genes."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace

from seqlab.data.genes import Gene
from seqlab.errors import DataError

BATCH = 2_500_000  # Bases, with 100 more for each contig.


@dataclass(repr=False)
class Genome:
    """DNA sequences, with any genes that are annotated on them.

    Parameters
    ----------
    sequences : dict of str to str
        The DNA of each contig, by its name.
    circular : set of str, optional
        The names of the contigs that are circles.
    genes : list of Gene, optional
        The annotated genes.
    pseudogenes : list of Gene, optional
        Stretches that training takes neither for genes nor for the space between them.

    Attributes
    ----------
    size : int
        The number of bases in all.
    lengths : dict of str to int
        The number of bases in each contig.

    Examples
    --------
    >>> from seqlab.bio import Gene, Genome
    >>> genome = Genome({"contig1": "CCATGAAATAGCC"}, genes=[Gene("contig1", 2, 11, "+")])
    >>> genome.size
    13
    >>> genome.pieces([("contig1", 2, 11)]).sequences
    {'contig1:3-11': 'ATGAAATAG'}
    """

    sequences: dict[str, str]
    circular: set[str] = field(default_factory=set)
    genes: list[Gene] = field(default_factory=list)
    pseudogenes: list[Gene] = field(default_factory=list)

    @property
    def size(self) -> int:
        return sum(map(len, self.sequences.values()))

    @property
    def lengths(self) -> dict[str, int]:
        return {contig: len(letters) for contig, letters in self.sequences.items()}

    def pieces(self, places: Iterable[tuple[str, int, int]]) -> Genome:
        """Cut out stretches, as if they were the contigs of a draft assembly.

        Parameters
        ----------
        places : iterable of (str, int, int)
            The contig, start and end of each stretch.

        Returns
        -------
        Genome
            With the genes that lie in the stretches. A contig is named as in `contig1:3-11`, counting from 1.
        """
        draft, near = Genome({}), [GeneIndex(self.genes), GeneIndex(self.pseudogenes)]
        for contig, first, last in places:
            name = piece_name(contig, first, last)
            draft.sequences[name] = self.sequences[contig][first:last]
            for index, cut in zip(near, (draft.genes, draft.pseudogenes), strict=True):
                touching = index.touching(contig, first + 6, last - 6)
                cut += filter(None, (gene.within(first, last, name) for gene in touching))
        return draft

    def only(self, names: Iterable[str]) -> Genome:
        """Pick out some of the contigs, with their genes.

        Parameters
        ----------
        names : iterable of str
            The contigs, in the order that they should have.
        """
        sequences = {name: self.sequences[name] for name in names}
        marked = ([gene for gene in genes if gene.contig in sequences] for genes in (self.genes, self.pseudogenes))
        return Genome(sequences, set(filter(sequences.__contains__, self.circular)), *marked)

    def stretches(self, *spans: tuple[int, int]) -> Genome:
        """Cut out stretches by their positions in the contigs laid end to end.

        Parameters
        ----------
        *spans : (int, int)
            The start and end of each stretch.

        Returns
        -------
        Genome
            As from `pieces`. A stretch over several contigs gives a piece of each.
        """
        places, offset = [], 0
        for contig, length in self.lengths.items():
            places += [(contig, max(0, first - offset), min(length, last - offset)) for first, last in spans]
            offset += length
        return self.pieces(place for place in places if place[1] < place[2])

    def renamed(self, names: Collection[str], source: str, target: str) -> Genome:
        """Match an annotation to sequences whose names may have or lack an accession's version, such as `.1`.

        Parameters
        ----------
        names : collection of str
            The names of the sequences.
        source, target : str
            What an error message calls this annotation, and those sequences.

        Returns
        -------
        Genome
            A copy whose genes and circles use `names`.
        """
        matched, counterpart = {}, name_matcher(names)
        for name in dict.fromkeys(gene.contig for gene in self.genes + self.pseudogenes):
            if (other := counterpart(name)) is None:
                known = ", ".join(list(names)[:5]) + (", ..." if len(names) > 5 else "")
                raise DataError(f"{source} has genes on {name!r:.60}, but {target} has no such sequence, only {known}.")
            matched[name] = other
        genes, pseudogenes = (
            [gene._replace(contig=matched[gene.contig]) for gene in each] for each in (self.genes, self.pseudogenes)
        )
        circular = {matched.get(name, name) for name in self.circular}
        return replace(self, circular=circular, genes=genes, pseudogenes=pseudogenes)

    def __repr__(self) -> str:
        return f"<Genome of {len(self.sequences):,} contigs, {self.size:,} bases, {len(self.genes):,} genes>"


def piece_name(contig: str, first: int, last: int) -> str:
    return f"{contig}:{first + 1}-{last}"


def in_batches(parts: Iterable[Genome], source: str = "The DNA") -> Iterator[Genome]:
    """The same contigs, without their genes, in batches that are worth a thread's while."""
    batch, size = Genome({}), 0
    for part in parts:
        for name, letters in part.sequences.items():
            if name in batch.sequences:
                raise DataError(f"{source}: the id {name!r:.60} is repeated. Give each sequence an id of its own.")
            batch.sequences[name] = letters
            if name in part.circular:
                batch.circular.add(name)
            if (size := size + len(letters) + 100) >= BATCH:
                yield batch
                batch, size = Genome({}), 0
    if batch.sequences:
        yield batch


class GeneIndex:
    """Genes by their places."""

    def __init__(self, genes: list[Gene]) -> None:
        self._genes = sorted(genes, key=lambda gene: gene[:3])
        self._starts = [gene[:2] for gene in self._genes]
        self._longest = max((gene.end - gene.start for gene in genes), default=0)

    def touching(self, contig: str, first: int, last: int) -> list[Gene]:
        low, high = (bisect_left(self._starts, (contig, place)) for place in (first - self._longest, last))
        return [gene for gene in self._genes[low:high] if gene.end > first]


def name_matcher(names: Collection[str]) -> Callable[[str], str | None]:
    """Finds a name among these; or else the only one that differs by having or lacking an accession's version."""
    stems = defaultdict[str, list[str]](list)
    for name in names:
        stems[_unversioned(name)].append(name)

    def counterpart(name: str) -> str | None:
        alike = [name] if name in names else stems.get(stem := _unversioned(name), [])
        return alike[0] if len(alike) == 1 and (name in names or stem in (name, alike[0])) else None

    return counterpart


def _unversioned(name: str) -> str:
    return re.sub(r"\.[0-9]+$", "", name)
