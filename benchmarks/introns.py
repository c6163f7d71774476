"""Genes with introns, beside AUGUSTUS with its own parameters. `augustus` must be on the PATH."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import ROOT, percent, speedup, timed
from seqlab import bio
from seqlab.evaluation.genes import gene_scores
from seqlab.io.bio import fasta

SPECIES = [  # The folder, AUGUSTUS's name, and the other species to start self-training from.
    ("drosophila_melanogaster", "fly", "fission-yeast"),
    ("schizosaccharomyces_pombe", "schizosaccharomyces_pombe", "fly"),
]
AUGUSTUS = "augustus --UTR=off --stopCodonExcludedFromCDS=false --sample=0 --alternatives-from-sampling=false --gff3=on"


def run():
    yield ["Species", "Model", "Exon F1", "Gene F1", "Exons: claimed, right", "Finding", "Whole command", "Training"]
    for folder, peer_name, other in SPECIES:
        files = Path(os.environ["SEQLAB_CORPORA"], "eukaryotes", folder)
        train, test = (bio.read_genome(files / f"{k}.fna.gz", files / f"{k}.gff3.gz") for k in ("train", "test"))
        with tempfile.TemporaryDirectory() as scratch:
            yield from _rows(folder, peer_name, other, train, test, Path(scratch))


def _rows(folder, peer_name, other, train, test, scratch):
    def scores(genes):
        found = gene_scores(test.genes, genes, test.lengths)
        return [percent(found[level]["f1"]) for level in ("exon", "gene")], found["exon"]["precision"]

    (dna := scratch / "test.fna").write_text("".join(map(fasta.format_record, test.sequences, test.sequences.values())))
    peer = [*AUGUSTUS.split(), f"--species={peer_name}", f"--softmasking={int(peer_name == 'fly')}", dna]
    theirs, output = timed(lambda: subprocess.run(peer, capture_output=True, check=True).stdout)
    (scratch / "peer.gff3").write_bytes(output)
    yield [folder, "AUGUSTUS", *scores(bio.read_genome(dna, scratch / "peer.gff3").genes)[0], "", "", "", ""]
    trainers = {
        "CRF": lambda: bio.GeneModel.train([train]),
        "Generalised HMM": lambda: bio.GeneModel.train([train], "hmm"),
        f"Self-trained from {other}": lambda: bio.self_train(train.sequences, species=other),
    }
    for name, trainer in trainers.items():
        training, model = timed(trainer)
        ours, genes = timed(lambda model=model: bio.find_genes(test, model=model, threads=1))
        model.save(scratch / "model")
        command = [sys.executable, ROOT / "cli.py", "genes", "find", dna, "-m", scratch / "model", "--threads", "1"]
        whole = min(timed(lambda c=command: subprocess.run(c, capture_output=True, check=True))[0] for _ in range(2))
        (f1s, right), claims = scores(genes), [each for gene in genes for each in gene.exon_confidences]
        calibration = f"{percent(sum(claims) / len(claims))}, {percent(right)}"
        yield [folder, name, *f1s, calibration, speedup(ours, theirs), speedup(whole, theirs), f"{training:.0f} s"]
