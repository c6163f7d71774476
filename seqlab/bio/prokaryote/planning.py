"""Decides which models each contig gets: those of its group, self-trained on a sample, or the priors."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, compress
from typing import NamedTuple

import numpy as np

from seqlab.arrays import Array
from seqlab.bio.codes import BACTERIAL, GeneticCode, genetic_code
from seqlab.bio.prokaryote.detection import CODES
from seqlab.bio.prokaryote.groups import NONE, Groups
from seqlab.bio.prokaryote.organism import Organism
from seqlab.bio.prokaryote.priors import gc_level
from seqlab.bio.prokaryote.self_training import FEWEST_BASES
from seqlab.bio.prokaryote.suitability import MITOCHONDRION, SPARSE, are_mitochondria, is_sparse
from seqlab.bio.prokaryote.survey import Survey
from seqlab.bio.request import Found, Request
from seqlab.bio.sample import Sample
from seqlab.bio.strands import Strands
from seqlab.data.genes import Gene
from seqlab.data.genomes import Genome
from seqlab.errors import DataError
from seqlab.native.threads import ordered_map
lazy from seqlab.bio.prokaryote.finder import Finder

CLEAR = 20.0  # The log odds that tell code 4 from code 25.
MOST = 0.9  # The share of the bases that stands for the whole input.
ENOUGH = 4_000_000  # Bases to train a group of a mixture on.
LONGEST_PROKARYOTE = 16_000_000


class _Trained(NamedTuple):
    organism: Organism
    size: int  # the bases that it was trained on
    genes: dict[str, list[Gene]]  # of each of those contigs
    is_sparse: bool


class Planner:
    def __init__(self, finder: Finder, sample: Sample, request: Request) -> None:
        self.finder, self.sample, self.request = finder, sample, request
        self.checks = request.mode is None and request.code is None
        self._refuse_a_chromosome()
        genome, survey = sample.genome, self._survey(sample.genome)
        if request.mode == "single":
            self.groups = Groups(np.ones((1, 256)), survey.code_odds.sum(axis=0)[None], np.full(1, np.inf))
        else:
            self.groups = Groups.of(survey, sample.n_bases, request.mode is None and genome.size >= FEWEST_BASES)
        members, left_out = self._members(survey)
        self.sizes = np.bincount(members + 1, survey.lengths, len(self.groups.words) + 1)[1:]

        def train(group: int) -> _Trained:
            own = members == group
            if self.groups.reaches[group] == 1:
                own &= np.cumsum(survey.lengths * own) - survey.lengths < ENOUGH
            code = request.code or genetic_code(CODES[self.groups.lanes[group]])
            return self._train(genome.only(compress(genome.sequences, own)), code)

        self.trained = list(ordered_map(train, range(len(self.sizes)), request.threads))
        self._known = {name: each for each in self.trained for name in each.genes}
        in_sparse = self.sizes[[each.is_sparse for each in self.trained]].sum()
        if in_sparse + survey.lengths[left_out].sum() > MOST * genome.size:
            raise _refusal(SPARSE if in_sparse else MITOCHONDRION)

    def _survey(self, genome: Genome) -> Survey:
        survey = Survey.of(genome, self.finder.detector)
        return survey._replace(code_odds=np.zeros_like(survey.code_odds)) if self.request.code else survey

    def _train(self, genome: Genome, code: GeneticCode) -> _Trained:
        last = self.finder.self_trained(Strands(genome), code)
        every = self.finder.called(last, Request())
        by_contig: dict[str, list[Gene]] = {name: [] for name in genome.sequences}
        for gene in self.finder.called(last, self.request) if self.request.leaves_some_out else every:
            by_contig[gene.contig].append(gene)
        return _Trained(last.organism, genome.size, by_contig, self.checks and is_sparse(every, genome))

    def _refuse_a_chromosome(self) -> None:
        """A part of it tells as much as the whole, in far less time and memory."""
        longest = max(self.sample.genome.sequences.values(), key=len, default="")
        if self.checks and len(longest) > LONGEST_PROKARYOTE:
            middle = Genome({"middle": longest[len(longest) // 4 :][:1_000_000]})
            if self._train(middle, genetic_code(BACTERIAL)).is_sparse:
                raise _refusal(SPARSE)

    def _members(self, survey: Survey) -> tuple[Array, Array]:
        """Each contig's group, and whether it is left out as a mitochondrion."""
        left_out = are_mitochondria(survey) & self.checks
        return np.where(left_out, NONE, self.groups.assign(survey)), left_out

    @property
    def is_one_genome(self) -> bool:
        is_dominant = bool(self.trained) and self.groups.reaches[0] > 1 and self.trained[0].organism.n_codons > 0
        return bool(is_dominant and self.sizes[0] >= MOST * self.sample.genome.size)

    @property
    def summary(self) -> str:
        if not any(each.organism.n_codons for each in self.trained):
            return "No group of contigs is large enough to train on, so genes come from the priors."
        if self.is_one_genome:
            return f"Took it for one genome, and trained on {self.trained[0].size:,} bases."
        trained = f"{len(self.trained):,} group(s) of like contigs, {sum(each.size for each in self.trained):,} bases"
        return f"Took it for a mixture, and trained on {trained}. Other contigs get the priors."

    @property
    def doubts(self) -> str:
        margins = np.abs(self.groups.code_odds[:, CODES.index(4)] - self.groups.code_odds[:, CODES.index(25)])
        numbers = [each.organism.code.number for each in self.trained]
        is_unclear = not self.request.code and (np.isin(numbers, (4, 25)) & (margins < CLEAR)).any()
        return " Codes 4 and 25, which differ only in the proteins, cannot be told apart here." * bool(is_unclear)

    def find(self, batch: Genome) -> Found:
        known = {name: self._known[name] for name in batch.sequences.keys() & self._known.keys()}
        skipped = {name: SPARSE for name, trained in known.items() if trained.is_sparse}
        by_contig = defaultdict(list, {name: each.genes[name] for name, each in known.items() if not each.is_sparse})
        new = batch.only(name for name in batch.sequences if name not in known) if known else batch
        for organism, names in self._shared_out(new, skipped) if new.size else ():
            for gene in self.finder.genes(Strands(new.only(names)), organism, self.request):
                by_contig[gene.contig].append(gene)
        return Found(list(chain.from_iterable(filter(None, map(by_contig.get, batch.sequences)))), skipped)

    def _shared_out(self, batch: Genome, skipped: dict[str, str]) -> Iterator[tuple[Organism, Iterable[str]]]:
        """Each organism with its contigs. The others are added to `skipped`."""
        survey, names = self._survey(batch), np.array(list(batch.sequences), object)
        members, left_out = self._members(survey)
        skipped |= dict.fromkeys(names[left_out], MITOCHONDRION)
        for group in np.unique(members[members != NONE]):
            if self.trained[group].is_sparse:
                skipped |= dict.fromkeys(names[members == group], SPARSE)
            else:
                yield self.trained[group].organism, names[members == group]
        alone = (members == NONE) & ~left_out
        lanes, levels = survey.lanes, gc_level(survey.gc)
        for lane, level in sorted(set(zip(lanes[alone].tolist(), levels[alone].tolist(), strict=True))):
            typical = self.finder.typical(level, (self.request.code or genetic_code(CODES[lane])).number)
            yield typical, names[alone & (lanes == lane) & (levels == level)]


def _refusal(cause: str) -> DataError:
    remedy = "To look for genes all the same, give --single or --meta, and for another code --table."
    if cause == SPARSE:
        remedy = f"For a eukaryote, give --species, or make a model with `genes train` and give it to -m. {remedy}"
    return DataError(f"The DNA {cause}. This finder is for bacteria, archaea and their viruses. {remedy}")
