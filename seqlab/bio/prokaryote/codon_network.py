"""A small network that tells coding DNA from the other open reading frames, in any genome.

Each pair of codons adds a vector to a sum, so one pass along the DNA gives the sums of all candidates. A hidden layer
turns a sum into log odds.
"""

import math
from collections.abc import Sequence

import numpy as np

from seqlab.arrays import Array
from seqlab.bio.annotated import Annotated
from seqlab.bio.codes import BACTERIAL, GeneticCode, genetic_code, standard_synonyms
from seqlab.bio.dna import GC_COUNTS
from seqlab.bio.orfs import Candidates
from seqlab.bio.prokaryote.coding import lane_table, sum_along
from seqlab.native.kernel import kernel, single
from seqlab.native.rows import add_row
from seqlab.training.adam import adam

WIDTH, N_HIDDEN = 16, 32  # The last lane of a sum counts G and C.
FRAGMENTS, BATCH_SIZE, EPOCHS, RATE, DECAY = 40_000, 1000, 2, 0.01, 0.1  # The fragments are those of each genome.
LENGTHS = 18, 26, 36, 48, 64  # Codons in a fragment. Longer ones are too easy to teach anything.
_SHAPES = (64, 64, WIDTH), (WIDTH + 2, N_HIDDEN), (N_HIDDEN,)
_SIZES = list(map(math.prod, _SHAPES))
SIZE = sum(_SIZES)
Batch = tuple[Array, Array]  # Each fragment's pairs of codons, and whether it is of a gene.


class CodonNetwork:
    """Views of one flat array."""

    def __init__(self, flat: Array) -> None:
        self.flat = flat
        self.pairs, self.inner, self.outer = map(np.reshape, np.split(flat, np.cumsum(_SIZES)), _SHAPES)
        self._tables: dict[int, Array] = {}

    def scores(self, triplets: Array, candidates: Candidates, code: GeneticCode) -> tuple[Array, Array]:
        """Log odds for each candidate, which add up along a reading frame; and better ones for the best of each."""
        if code.number not in self._tables:
            synonyms = standard_synonyms(code)
            self._tables[code.number] = lane_table(self.pairs[synonyms][:, synonyms].transpose(2, 0, 1))
        sums = sum_along(triplets, candidates, self._tables[code.number])
        lengths = ((candidates.lasts - candidates.firsts) // 3 - 2).astype(np.float32)
        additive = _additive(sums, (sums[:, -1] / lengths)[candidates.longest])
        best = candidates.best_of_frames(additive + np.log(lengths))
        return additive, self.odds(_inputs(sums[best], lengths[best]), lengths[best])[0]

    def odds(self, inputs: Array, lengths: Array) -> tuple[Array, Array]:
        """Also the hidden layer."""
        hidden = np.maximum(inputs @ self.inner, 0)
        return hidden @ self.outer * _weight(lengths), hidden


def _additive(sums: Array, gc_excess: Array) -> Array:
    return (sums[:, 0] + sums[:, 1] * gc_excess) / 2


def _weight(lengths: Array) -> Array:
    return (lengths + 8) / 40


def _inputs(sums: Array, lengths: Array) -> Array:
    inputs = np.empty((len(sums), WIDTH + 2), np.float32)
    np.divide(sums, 4 * _weight(lengths)[:, None], out=inputs[:, :WIDTH])
    inputs[:, WIDTH - 1], inputs[:, WIDTH], inputs[:, WIDTH + 1] = sums[:, -1] / lengths, 1 / _weight(lengths), 1
    return inputs


def fragments_of(genome: Annotated, random: np.random.Generator) -> list[Batch]:
    """For each length, as many stretches of its genes as of its other reading frames."""
    triplets, synonyms = genome.strands.triplets, np.append(standard_synonyms(genome.code), [0, 0])
    found = Candidates.find(triplets, genome.code)
    frames = found.only(found.bounds[1:] - 1)
    others = frames.only(np.flatnonzero(~np.isin(frames.lasts, genome.places[1])))
    count, batches = FRAGMENTS // len(LENGTHS) // 2, []
    for length in LENGTHS:
        sides = [_places(*each, length, count, random) for each in (genome.places, (others.firsts, others.lasts))]
        codons = synonyms[triplets[np.concatenate(sides)[:, None] + 3 * np.arange(length + 1)]].astype(np.uint16)
        batches.append((codons[:, :-1] * 64 + codons[:, 1:], np.arange(len(codons)) < len(sides[0])))
    return batches


def _places(firsts: Array, lasts: Array, length: int, count: int, random: np.random.Generator) -> Array:
    room = np.maximum((lasts - firsts) // 3 - length - 1, 0)
    if not room.any():
        return np.zeros(0, np.int64)
    picks = random.choice(len(room), count, p=room / room.sum())
    return firsts[picks] + 3 * random.integers(room[picks])


class _Factors:
    """The weights as they are trained. A pair's vector is a sum of parts, so rare pairs learn from their kin."""

    def __init__(self, random: np.random.Generator) -> None:
        codons, amino_acids = np.arange(64), genetic_code(BACTERIAL).amino_acids[:64]
        acids = np.unique(amino_acids, return_inverse=True)[1]
        # The pair itself, its second codon, its two amino acids, and its second codon with the base before.
        kinds = [(codons, codons), (codons * 0, codons), (acids, acids), (codons % 4, codons)]
        self.rows = np.array([(4096 * k + a[:, None] * 64 + b).ravel() for k, (a, b) in enumerate(kinds)])
        self.shares = np.array([0.4, 1, 0.6, 1], np.float32)
        self.flat = np.zeros(len(kinds) * _SIZES[0] + SIZE - _SIZES[0], np.float32)
        self.parts, self.layers = self.flat[: len(kinds) * _SIZES[0]].reshape(-1, WIDTH), self.flat[-sum(_SIZES[1:]) :]
        self.parts[4096:4160], self.layers[:] = (
            random.normal(0, 0.3, (64, WIDTH)),
            random.normal(0, 0.13, SIZE - _SIZES[0]),
        )
        self.parts[:, :2] = 0

    def network(self) -> CodonNetwork:
        pairs = sum(share * self.parts[rows] for share, rows in zip(self.shares, self.rows, strict=True))
        network = CodonNetwork(np.concatenate([np.ravel(pairs), self.layers]))
        network.pairs[:, :, -1] = 5 * (GC_COUNTS.mean(axis=1) - 0.5)
        return network

    def loss(self, batch: Batch) -> tuple[float, Array]:
        """The logistic loss of both kinds of log odds, and its gradient."""
        (pairs, is_gene), network = batch, self.network()
        sums, lengths = np.zeros((len(pairs), WIDTH), np.float32), np.full(len(pairs), pairs.shape[1], np.float32)
        _add_pairs(network.pairs.reshape(-1, WIDTH), pairs, sums)
        inputs, gc_excess = _inputs(sums, lengths), sums[:, -1] / lengths
        odds, hidden = network.odds(inputs, lengths)
        both = np.stack([odds, _additive(sums, gc_excess)])
        by_odds, by_additive = (1 + np.tanh(both / 2)) / 2 - is_gene
        by_output = by_odds * _weight(lengths)
        by_hidden = np.outer(by_output, network.outer) * (hidden > 0)
        by_sums = by_hidden @ network.inner[:WIDTH].T / (4 * _weight(lengths)[:, None])
        by_sums[:, 0] += by_additive / 2
        by_sums[:, 1] += by_additive / 2 * gc_excess
        by_sums[:, -1] = 0
        by_pairs, by_parts = np.zeros((4096, WIDTH), np.float32), np.zeros_like(self.parts)
        _spread(by_pairs, pairs, by_sums)
        for share, rows in zip(self.shares, self.rows, strict=True):
            _spread(by_parts, rows.astype(np.uint16)[:, None], share * by_pairs)
        gradient = np.concatenate([by_parts.ravel(), (inputs.T @ by_hidden).ravel(), by_output @ hidden])
        return float(np.logaddexp(0, np.where(is_gene, -both, both)).sum()), gradient


def learn_network(fragments: Sequence[list[Batch]], random: np.random.Generator) -> CodonNetwork:
    """From the `fragments_of` each genome."""
    batches = []
    for same_length in zip(*fragments, strict=True):
        pairs, is_gene = map(np.concatenate, zip(*same_length, strict=True))
        groups = np.array_split(random.permutation(len(pairs)), 1 + len(pairs) // BATCH_SIZE)
        batches += [(pairs[picks], is_gene[picks]) for picks in groups]
    factors = _Factors(random)
    for _ in adam(factors.loss, batches, factors.flat, EPOCHS, RATE, DECAY, random):
        pass
    return CodonNetwork(factors.network().flat.astype(np.float16).astype(np.float32))  # As the model file has it.


@kernel()
def _add_pairs(table: Array, pairs: Array, sums: Array) -> None:
    for k in range(len(pairs)):
        for pair in pairs[k]:
            add_row(sums, k, table, pair, single(1))


@kernel()
def _spread(table: Array, pairs: Array, rows: Array) -> None:
    for k in range(len(pairs)):
        for pair in pairs[k]:
            add_row(table, pair, rows, k, single(1))
