"""The gene finder beside Pyrodigal, on one thread."""

import os
import statistics

import pyrodigal

from benchmarks.commands import peak_megabytes
from benchmarks.measure import CATALOGUE, catalogued, genome, percent, race, speedup
from seqlab.bio import Gene, GeneModel, Genome, find_genes, read_genome
from seqlab.evaluation.genes import gene_scores

TRAINING = ["e-coli", "b-subtilis", "caulobacter", "halobacterium", "m-genitalium"]


def prodigal(whole, table):
    finder = pyrodigal.GeneFinder()
    finder.train(*whole.sequences.values(), translation_table=table)
    return [
        Gene(contig, gene.begin - 1, gene.end, "+-"[gene.strand < 0])
        for contig, letters in whole.sequences.items()
        for gene in finder.find_genes(letters)
    ]


def learned_without(name, genomes):
    others = [other for other in TRAINING if other != name]
    sure, unsure = ([genomes[k] for k in others if CATALOGUE[k].get("unsure_starts", False) == flag] for flag in (0, 1))
    return GeneModel.train(sure, unsure_starts=unsure, verbose=False)


def figures(name, whole, genes):
    scores = gene_scores(whole.genes, genes, whole.lengths)
    verified = None
    if "verified_starts" in CATALOGUE[name]:
        sequences = catalogued(name, "genome")
        starts = read_genome(sequences, catalogued(name, "verified_starts")).genes
        verified = gene_scores(starts, genes, whole.lengths)["exact"]["right"]
    return scores["stop"]["f1"], scores["exact"]["f1"], verified


def run():
    genomes, rows = {name: genome(name) for name in [*TRAINING, "lambda"]}, []
    yield "Genome", "3' end F1", "Pyrodigal's", "Exact F1", "Pyrodigal's", "Verified starts", "Speed"
    for name, whole in genomes.items():
        model = learned_without(name, genomes)
        found = find_genes(whole, model=model)
        runs = (lambda g=whole, m=model: find_genes(g, model=m)), lambda g=whole, t=found[0].table: prodigal(g, t)
        stops, exact, starts = zip(figures(name, whole, found), figures(name, whole, runs[1]()), strict=True)
        rows.append(stops + exact)
        times = race(*runs, rounds=3)
        verified = "{} (Pyrodigal {})".format(*starts) if starts[0] else ""
        yield name, *map(percent, rows[-1]), verified, f"{speedup(*times)} ({times[0]:.2f} s)"
    means = [percent(statistics.mean(column)) for column in zip(*rows[: len(TRAINING)], strict=True)]
    yield "Mean, without lambda", *means, "", ""
    coli = genomes["e-coli"]
    tenfold = Genome({str(k): letters for k in range(10) for letters in coli.sequences.values()})
    one, ten = race(lambda: find_genes(coli), lambda: find_genes(tenfold), rounds=3)
    peak = peak_megabytes("genes", "find", catalogued("e-coli", "genome"), "-o", os.devnull)
    yield "e-coli ten times over", "", "", "", "", "", f"{ten / one:.1f} times as long"
    yield "e-coli, whole command", "", "", "", "", "", f"{peak} MB"
