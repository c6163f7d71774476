"""What self-training learns about one organism."""

from typing import NamedTuple

import numpy as np

from seqlab.arrays import Array
from seqlab.bio.codes import GeneticCode, genetic_code
from seqlab.bio.dna import N_TRIPLETS
from seqlab.bio.prokaryote.starts import CONTEXT, N_SIGNALS
from seqlab.native.simd import LANES
from seqlab.state import State, require, stored_array


class Organism(NamedTuple):
    code: GeneticCode
    gc: float
    n_codons: int  # that it was trained on; 0 if it has only the priors
    coding: Array  # a `lane_table` of log odds
    signals: Array  # a `signal_table`
    shares: Array  # how much each signal counts

    def state(self) -> State:
        return self._asdict() | {"code": self.code.number}

    @classmethod
    def restore(cls, state: State) -> Organism:
        coding = stored_array(state, "coding", np.float32, 1, N_TRIPLETS**2, LANES)
        signals = stored_array(state, "signals", np.float32, CONTEXT, N_TRIPLETS)
        shares = stored_array(state, "shares", np.float32, N_SIGNALS)
        gc, n_codons = float(state["gc"]), int(state["n_codons"])
        is_finite = all(np.isfinite(each).all() for each in (coding, signals, shares))
        require(is_finite and 0 < gc < 1 and n_codons >= 0, "organism")
        return cls(genetic_code(state["code"]), gc, n_codons, coding, signals, shares)
