"""The trained finder of genes with introns, and its use."""

from threading import Semaphore
from typing import NamedTuple, Self

import numpy as np

from seqlab.arrays import Array
from seqlab.bio import dna
from seqlab.bio.eukaryote import site_regression, weights
from seqlab.bio.eukaryote.calibration import Calibration
from seqlab.bio.eukaryote.calling import call_genes
from seqlab.bio.eukaryote.exon_features import exon_features
from seqlab.bio.eukaryote.exons import Candidates
from seqlab.bio.eukaryote.generative import OUTSIDE, GeneralisedHMM, with_outsides
from seqlab.bio.eukaryote.hints import Hints
from seqlab.bio.eukaryote.sites import SIGNALS
from seqlab.bio.eukaryote.stretches import Place, Stretch, cut_up, is_soft_masked, whole_contigs
from seqlab.bio.eukaryote.weights import ExonWeights
from seqlab.bio.request import Found, Plan, Request
from seqlab.bio.sample import Sample
from seqlab.data.genes import Gene
from seqlab.data.genomes import Genome
from seqlab.errors import OptionError
from seqlab.lattice.segments import Joins, Segments, segment_posterior
from seqlab.native.threads import available_cores, ordered_map
from seqlab.state import State, require, stored_array

STRETCH, MARGIN = 400_000, 20_100  # Bases. The margin holds half of the longest exon, and what its sites see.
HOPELESS = 1e-4  # The probability of an exon that is left out of the last pass.


class Corrections(NamedTuple):
    """What the semi-Markov CRF adds to the generalised HMM."""

    site_tables: Array
    weights: ExonWeights


class SplicedFinder(NamedTuple):
    hmm: GeneralisedHMM
    corrections: Corrections | None = None
    calibration: Calibration = Calibration()

    @property
    def joins(self) -> Joins:
        return self.corrections.weights.joins(self.hmm.joins) if self.corrections else self.hmm.joins

    @property
    def outside(self) -> float:
        return OUTSIDE + (float(self.corrections.weights.outside[0]) if self.corrections else 0)

    def plan(self, sample: Sample, request: Request) -> Plan:
        if request.mode == "meta":
            raise OptionError("--meta is for mixtures of prokaryotes, and this model is of one species with introns.")
        finder = self.with_code(request.code and request.code.number)
        # Batches are spread over the threads, and so are the stretches of each. Only so many work at once.
        turns, is_masked = Semaphore(request.threads or available_cores()), is_soft_masked(sample.genome)

        def find(batch: Genome) -> Found:
            genes = finder.genes(batch, request.hints or Hints([]), is_masked, request.threads, turns)
            return Found([g for g in genes if g.length >= request.shortest and not (request.closed and g.partial)], {})

        return Plan("Used a model of genes with introns.", find)

    def with_code(self, table: int | None) -> SplicedFinder:
        return self._replace(hmm=self.hmm._replace(table=table or self.hmm.table))

    def genes(
        self, genome: Genome, hints: Hints, is_masked: bool, threads: int | None, turns: Semaphore | None = None
    ) -> list[Gene]:
        """Stretches give their likely exons, in bounded memory. One path is then found through all of those."""
        dna.check(genome.sequences)
        contigs, joins = whole_contigs(genome), self.joins
        placed, turns = hints.on(genome, contigs), turns or Semaphore(threads or available_cores())

        def likely_exons(places: list[Place]) -> Segments:
            with turns:
                stretch = Stretch(genome, [place.widened(MARGIN, genome) for place in places], is_masked)
                exons = self._scored(self.hmm.candidates(stretch, placed.bonuses(stretch)))
                chances = segment_posterior(with_outsides(exons, stretch.places, self.outside), joins).marginals
            middles = (exons.starts + exons.ends) // 2
            is_own = (places[0].origin + places[0].start <= middles) & (middles < places[-1].origin + places[-1].end)
            return exons.only(is_own & (chances[: len(middles)] > HOPELESS))

        exons = Segments.joined(list(ordered_map(likely_exons, list(cut_up(contigs, STRETCH)), threads)))
        segments, joins = placed.added_to(with_outsides(exons, contigs, self.outside), joins)
        return list(map(self.calibration.applied, call_genes(segments, joins, contigs, self.hmm.table)))

    def _scored(self, candidates: Candidates) -> Segments:
        segments = candidates.segments()
        if not self.corrections:
            return segments
        features = exon_features(candidates, self.hmm, self.corrections.site_tables)
        return segments._replace(scores=self.corrections.weights.scores(features, segments.scores))

    def state(self) -> State:
        added = self.corrections and {"sites": self.corrections.site_tables, "weights": self.corrections.weights.flat}
        return {"spliced": self.hmm.state(), "corrections": added, "calibration": np.array(self.calibration)}

    @classmethod
    def restore(cls, state: State) -> Self:
        corrections = None
        if added := state["corrections"]:
            tables = stored_array(added, "sites", np.float32, len(SIGNALS), *site_regression.SHAPE)
            flat = stored_array(added, "weights", np.float32, weights.SIZE)
            require(np.abs(flat).max() < 100 and np.abs(tables).max() < 100, "weights")
            corrections = Corrections(tables, ExonWeights(flat))
        calibration = Calibration(*stored_array(state, "calibration", np.float64, 2, 2))
        return cls(GeneralisedHMM.restore(state["spliced"]), corrections, calibration)
