"""What the finder knows before it sees a genome."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from seqlab.arrays import Array
from seqlab.bio.annotated import Annotated
from seqlab.bio.codes import GeneticCode
from seqlab.bio.dna import GC_COUNTS, N_TRIPLETS, triplets_of
from seqlab.bio.orfs import Candidates
from seqlab.bio.prokaryote import codon_network, starts
from seqlab.bio.prokaryote.coding import CodingModels, CodonPrior, lane_table
from seqlab.bio.prokaryote.codon_network import Batch, CodonNetwork, fragments_of, learn_network
from seqlab.bio.prokaryote.organism import Organism
from seqlab.bio.prokaryote.starts import Background, StartUsage, contexts_of
from seqlab.bio.strands import SPACE
from seqlab.state import State, require, stored_array

FEWEST_FOR_NETWORK = 6  # Genomes. With fewer, it would learn those and not genes in general.
GC_STEP = 0.04
_RANDOM_BASES = 30_000


class Priors(NamedTuple):
    codons: CodonPrior
    starts: StartUsage
    network: CodonNetwork | None

    @classmethod
    def learn(cls, summaries: Sequence[Summary], with_network: bool, random: np.random.Generator) -> Priors:
        """Each genome counts the same."""
        codons, usages, fragments = zip(*summaries, strict=True)
        usage = StartUsage(*(np.mean(each, axis=0) for each in zip(*usages, strict=True)))
        network = learn_network(fragments, random) if with_network else None
        return cls(CodonPrior.learn(np.concatenate(codons)), usage, network)

    def organism(self, gc: float, code: GeneticCode, background: Background | None = None) -> Organism:
        """A typical one with this GC content. Without a `background`, its starts stand against random DNA."""
        models = CodingModels.estimate(np.zeros((4, 64, 64)), self.codons.usage(np.array([gc]), code)[0], gc)
        none = np.zeros((0, starts.CONTEXT), np.uint8), np.zeros(0), background or _random_background(gc, code)
        table = starts.signal_table(self.starts, *none, models)
        shares = np.full(starts.N_SIGNALS, starts.USUAL_SHARE, np.float32)
        return Organism(code, gc, 0, lane_table(models.odds), table, shares)

    def state(self) -> State:
        network = self.network and self.network.flat.astype(np.float16)
        return {**self.codons._asdict(), **self.starts._asdict(), "network": network}

    @classmethod
    def restore(cls, state: State) -> Priors:
        codons = CodonPrior(*(stored_array(state, name, np.float64, 64) for name in CodonPrior._fields))
        sites = stored_array(state, "sites", np.float64, *StartUsage.vague().sites.shape)
        usage = StartUsage(sites, stored_array(state, "codons", np.float64, N_TRIPLETS))
        require(all((each > 0).all() for each in usage) and np.abs(codons).max() < 100, "priors")
        if state["network"] is None:
            return cls(codons, usage, None)
        flat = stored_array(state, "network", np.float16, codon_network.SIZE).astype(np.float32)
        require(np.abs(flat).max() < 100, "network")
        return cls(codons, usage, CodonNetwork(flat))


class Summary(NamedTuple):
    """What the priors need of one annotated genome."""

    codons: Array  # counts, in four groups of its genes by their GC content
    starts: StartUsage
    fragments: list[Batch]

    @classmethod
    def of(cls, genome: Annotated, random: np.random.Generator) -> Summary:
        triplets, (firsts, lasts) = genome.strands.triplets, genome.places
        genes = zip(firsts, lasts, strict=True)
        counts = np.array([np.bincount(triplets[a + 3 : b - 3 : 3], minlength=64)[:64] for a, b in genes])
        by_gc = np.argsort((counts @ GC_COUNTS.sum(axis=1)) / (counts.sum(axis=1) + 1))
        groups = [counts[members].sum(axis=0) for members in np.split(by_gc, np.array([1, 3, 6]) * len(by_gc) // 10)]
        background = Background.of(contexts_of(triplets, Candidates.find(triplets, genome.code).firsts))
        whole = firsts[[not gene.lacks_start for gene in genome.genes]]
        usage = StartUsage.vague().adapted(contexts_of(triplets, whole), np.ones(len(whole)), background, 10)
        return cls(np.array(groups), usage, fragments_of(genome, random))


def gc_level(gc: Array) -> Array:
    """Contigs that no organism of their own explains share a typical one, by their rounded GC content."""
    return (np.clip(gc, 0.2, 0.76) / GC_STEP).round() * GC_STEP


def _random_background(gc: float, code: GeneticCode) -> Background:
    bases = np.random.default_rng(0).choice([1, 2, 4, 8], _RANDOM_BASES, p=np.array([1 - gc, gc, gc, 1 - gc]) / 2)
    triplets = triplets_of(np.pad(bases, SPACE).astype(np.uint8).tobytes())
    return Background.of(contexts_of(triplets, Candidates.find(triplets, code).firsts))
