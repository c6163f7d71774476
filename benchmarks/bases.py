"""The gene models, trained on the first half of E. coli and scored on the second, on one thread."""

from benchmarks.measure import genome, percent, timed
from seqlab.bio import GeneModel, find_genes
from seqlab.evaluation.genes import gene_scores


def run():
    coli = genome("e-coli")
    first, second = coli.stretches((0, coli.size // 2)), coli.stretches((coli.size // 2, coli.size))
    yield "Method", "Nucleotide F1", "3' end F1", "Exact F1", "Training, s", "Million bases a second"
    for method in ("hmm", "memm", "crf", "finder"):
        GeneModel.train([first.stretches((0, 100_000))], method)  # Loads the kernels.
        seconds, model = timed(lambda method=method: GeneModel.train([first], method, verbose=False))
        scores = gene_scores(second.genes, find_genes(second, model=model, threads=1), second.lengths)
        decoding = min(timed(lambda model=model: find_genes(second, model=model, threads=1))[0] for _ in range(3))
        f1s = [percent(scores[key]["f1"]) for key in ("nucleotide", "stop", "exact")]
        yield method, *f1s, f"{seconds:.1f}", f"{second.size / decoding / 1e6:.1f}"
