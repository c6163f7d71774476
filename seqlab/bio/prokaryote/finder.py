"""The gene finder's trained parts, and its use."""

from collections import deque
from functools import cached_property
from typing import Self

import numpy as np

from seqlab.bio.annotated import Annotated
from seqlab.bio.codes import GeneticCode, genetic_code
from seqlab.bio.prokaryote.detection import CodeDetector
from seqlab.bio.prokaryote.organism import Organism
from seqlab.bio.prokaryote.planning import Planner
from seqlab.bio.prokaryote.prepared import Prepared
from seqlab.bio.prokaryote.priors import Priors
from seqlab.bio.prokaryote.self_training import Round, call_genes, scored, self_train
from seqlab.bio.prokaryote.weights import SIZE, FinderWeights, from_first_layout
from seqlab.bio.request import Found, Plan, Request
from seqlab.bio.sample import Sample
from seqlab.bio.strands import Strands
from seqlab.data.genes import Gene
from seqlab.data.genomes import Genome
from seqlab.errors import OptionError
from seqlab.state import State, require, stored_array
from seqlab.training.passes import run_passes
lazy from seqlab.bio.prokaryote.learning import learn_finder


class Finder:
    def __init__(self, priors: Priors, weights: FinderWeights, organism: Organism | None = None) -> None:
        """With an `organism`, it takes all DNA for that one's, and trains no further."""
        self.priors, self.weights, self.organism = priors, weights, organism
        self._typical: dict[tuple[float, int], Organism] = {}

    @classmethod
    def learn(cls, genomes: list[Annotated], seed: int, verbose: bool | None) -> Self:
        weights = FinderWeights.random(random := np.random.default_rng(seed))
        priors, steps = learn_finder(genomes, weights, random)
        run_passes(steps, [], verbose)
        return cls(priors, weights)

    @cached_property
    def detector(self) -> CodeDetector:
        return CodeDetector(self.priors.codons, self.priors.network)

    def typical(self, gc: float, table: int) -> Organism:
        if (gc, table) not in self._typical:
            self._typical[gc, table] = self.priors.organism(gc, genetic_code(table))
        return self._typical[gc, table]

    def plan(self, sample: Sample, request: Request) -> Plan:
        if not (organism := self.organism):
            planner = Planner(self, sample, request)
            own = planner.trained[0].organism if planner.is_one_genome else None
            return Plan(planner.summary + planner.doubts, planner.find, own and Finder(self.priors, self.weights, own))
        if request.mode == "meta" or (request.code or organism.code).number != organism.code.number:
            raise OptionError(f"This model was self-trained on one genome, with code {organism.code.number}.")

        def find(batch: Genome) -> Found:
            return Found(self.genes(Strands(batch), organism, request), {})

        return Plan("Used the self-trained model as it is.", find, self)

    def self_trained(self, strands: Strands, code: GeneticCode) -> Round:
        return deque(self_train(Prepared.of(strands, code, self.priors), self.weights), maxlen=1)[0]

    def genes(self, strands: Strands, organism: Organism, request: Request) -> list[Gene]:
        prepared = Prepared.of(strands, organism.code, self.priors, organism.gc)
        return self.called(scored(prepared, organism, self.weights), request)

    def called(self, last: Round, request: Request) -> list[Gene]:
        prepared, candidates = last.prepared, last.prepared.candidates
        chosen, marginals = call_genes(prepared, self.weights, last.scores, request.allows(candidates))
        chances = candidates.over_frames(np.add, marginals)[chosen], marginals[chosen]
        return candidates.only(chosen).genes(prepared.strands, prepared.code, *np.minimum(chances, 1).round(6))

    def state(self) -> State:
        return self.priors.state() | {"weights": self.weights.flat, "organism": self.organism and self.organism.state()}

    @classmethod
    def restore(cls, state: State) -> Self:
        if "network" not in state:
            weights = from_first_layout(stored_array(state, "weights", np.float32, None))
            state = state | {"weights": weights, "network": None, "organism": None}
        weights = stored_array(state, "weights", np.float32, SIZE)
        require(np.abs(weights).max() < 100, "weights")
        organism = state["organism"] and Organism.restore(state["organism"])
        return cls(Priors.restore(state), FinderWeights(weights), organism)
