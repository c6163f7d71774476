"""The finder of genes with introns."""

import json
import shutil
import subprocess
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from Bio.Seq import reverse_complement
from made_up_genomes import made_up_eukaryote
from support import ROOT

import seqlab
from seqlab import bio
from seqlab.bio.eukaryote import crf_learning, finder, generative, grammar
from seqlab.bio.eukaryote.annotation import Annotation
from seqlab.bio.eukaryote.calling import call_genes
from seqlab.bio.eukaryote.learning import Folds
from seqlab.bio.eukaryote.stretches import Stretch, whole_contigs
from seqlab.bio.eukaryote.weights import ExonWeights
from seqlab.evaluation.genes import gene_scores
from seqlab.io.bio import fasta

TRAIN, TEST = made_up_eukaryote(80), made_up_eukaryote(25, seed=1)
LETTERS, STOPS = TEST.sequences["chromosome"], {"TAA", "TAG", "TGA"}
SAMPLE = ROOT / "corpora/sample.spliced"


@pytest.fixture(scope="module", params=["hmm", "crf"])
def model(request):
    return bio.GeneModel.train([TRAIN], request.param)


def f1(genome, genes, level="exon"):
    return gene_scores(genome.genes, genes, genome.lengths)[level]["f1"]


def introns_of(genes):
    return [bio.Intron(g.contig, a.end, b.start, 30) for g in genes for a, b in pairwise(sorted(g.parts))]


def check_sound(genome, genes):
    for gene, letters, protein in zip(
        genes, bio.gene_sequences(genome, genes), bio.proteins(genome, genes), strict=True
    ):
        assert (len(letters) % 3, "*" in protein, "N" * 10 in letters) == (0, False, False)
        assert gene.lacks_start or letters[:3] == "ATG"
        assert gene.lacks_stop or letters[-3:] in STOPS
        assert 0 <= gene.confidence <= min(gene.exon_confidences) <= 1
        assert len(gene.exon_confidences) == len(gene.parts)
        for _, start, end, _ in introns_of([gene]):
            [intron] = bio.gene_sequences(genome, [bio.Gene(gene.contig, start, end, gene.strand)])
            assert intron[:2] + intron[-2:] in ("GTAG", "GCAG")


def test_it_finds_whole_genes_and_comes_back_from_its_file(model, tmp_path):
    genes = bio.find_genes(TEST, model=model)
    check_sound(TEST, genes)
    assert f1(TEST, genes, "gene") > 0.8
    model.save(tmp_path / "model")
    assert bio.find_genes(TEST, model=bio.GeneModel.load(tmp_path / "model")) == genes


def test_the_reverse_complement_gives_the_mirrored_genes(model):
    letters = LETTERS[1000:9000] + "N" * 50 + LETTERS[9000:15000].lower() + LETTERS[15000:-1000]
    genes, others = (bio.find_genes({"c": each}, model=model) for each in (letters, reverse_complement(letters)))
    mirrored = [[(len(letters) - b, len(letters) - a, "+-"[s == "+"]) for a, b, s in g.parts] for g in others[::-1]]
    assert [list(gene.parts) for gene in genes] == mirrored
    assert [g.confidence for g in genes] == pytest.approx([g.confidence for g in others[::-1]], abs=1e-5)


def test_stretches_threads_and_other_contigs_change_nothing(model, monkeypatch):
    whole = bio.find_genes(TEST, model=model, threads=1)
    monkeypatch.setattr(finder, "STRETCH", 3000)
    monkeypatch.setattr(finder, "MARGIN", 4000)
    found = bio.find_genes({"before": LETTERS[:2500], "empty": "", "A": "A", "chromosome": LETTERS}, model=model)
    found = [gene for gene in found if gene.contig == "chromosome"]
    assert [gene.parts for gene in found] == [gene.parts for gene in whole]
    assert [g.confidence for g in found] == pytest.approx([g.confidence for g in whole], abs=2e-3)


def test_genes_cut_by_the_end_of_a_contig_or_by_a_gap(model):
    draft = TEST.pieces([("chromosome", start, start + 900) for start in range(0, len(LETTERS) - 900, 900)])
    genes = bio.find_genes(draft, model=model)
    check_sound(draft, genes)
    assert f1(draft, genes, "nucleotide") > 0.9
    assert sum(gene.partial for gene in genes) > 15
    assert not any(gene.partial for gene in bio.find_genes(draft, model=model, closed=True))
    gappy = {"c": "".join(LETTERS[k : k + 970] + "N" * 30 for k in range(0, len(LETTERS), 1000))}
    check_sound(gappy, bio.find_genes(gappy, model=model))


def test_an_intron_may_hold_a_gap(model):
    gene = next(gene for gene in bio.find_genes(TEST, model=model) if gene.joined and gene.confidence > 0.9)
    start = introns_of([gene])[0].start + 10
    filled = {"chromosome": LETTERS[:start] + "N" * 12 + LETTERS[start + 12 :]}
    assert gene.parts in [each.parts for each in bio.find_genes(filled, model=model)]


def test_soft_masking_counts_against_genes_unless_all_is_lower_case(model):
    plain = bio.find_genes(TEST, model=model)
    assert bio.find_genes({"chromosome": LETTERS.lower()}, model=model) == plain
    masked = bio.find_genes({"chromosome": LETTERS[:15000].lower() + LETTERS[15000:]}, model=model)
    early = [sum(gene.confidence for gene in genes if gene.end < 15000) for genes in (masked, plain)]
    assert early[0] < early[1]


def every_parse(segments, joins, last=None):
    """Each path that may follow a segment, with its score."""
    yield (), 0.0 if last is None else joins.closing[segments.exits[last]]
    for k in range(len(segments.starts)):
        if last is None:
            join = joins.opening[segments.entries[k]]
        elif (
            (row := joins.rows[segments.exits[last], segments.entries[k]])
            >= 0
            <= (gap := segments.starts[k] - segments.ends[last])
        ):
            [join] = joins.scores(np.array([row]), np.array([gap]))
        else:
            continue
        for rest, score in every_parse(segments, joins, k) if join > -np.inf else ():
            yield (k, *rest), join + segments.scores[k] + score


@pytest.mark.parametrize("seed", range(6))
def test_confidences_against_enumeration(seed, monkeypatch):
    monkeypatch.setattr(generative, "MOST_SHORTFALL", 30)
    hmm, gene = bio.GeneModel.of_species("fly").engine.hmm, [g for g in TEST.genes if g.joined][seed]
    genome = bio.Genome({"c": LETTERS[gene.start - 100 : gene.end + 100]})
    [place] = whole_contigs(genome)
    segments = hmm.candidates(Stretch(genome, [place], False)).segments()
    segments = segments.only(np.argsort(generative.shortfalls(segments, hmm.joins), kind="stable")[:14])
    parses = {path: score for path, score in every_parse(segments, hmm.joins) if score > -np.inf}
    total = np.logaddexp.reduce(list(parses.values()))
    spans = list(zip((segments.starts - place.origin).tolist(), (segments.ends - place.origin).tolist(), strict=True))
    [found] = call_genes(segments, hmm.joins, [place], 1)
    best = max(parses, key=parses.get)
    chance = sum(
        np.exp(score - total)
        for path, score in parses.items()
        if set(best) <= set(path) and best == path[path.index(best[0]) :][: len(best)]
    )
    assert found.confidence == pytest.approx(chance)
    for k, confidence in zip(best[:: 1 if found.strand == "+" else -1], found.exon_confidences, strict=True):
        holding = [score for path, score in parses.items() if spans[k] in [spans[j] for j in path]]
        assert confidence == pytest.approx(np.exp(np.logaddexp.reduce(holding) - total))


@pytest.mark.parametrize(("table", "stops"), [(1, STOPS), (6, {"TGA"})])
def test_no_stop_forms_across_a_splice(table, stops):
    rows = grammar.joins(table, np.zeros((4, grammar.REACH)), np.zeros((4, 4))).rows
    for left in range(3):
        for k, before in enumerate(bio.dna.CODONS):
            allowed = rows[grammar.DONOR_KINDS[left, k], grammar.ACCEPTOR_KINDS[-left % 3, :64]] == grammar.INTRON
            assert list(allowed) == [before[3 - left :] + after[: -left % 3] not in stops for after in bio.dna.CODONS]


def test_the_gradient_against_finite_differences():
    random = np.random.default_rng(0)
    folds, weights = Folds([Annotation.of(TEST)], random), ExonWeights.random(random)
    batch, joins = folds.labelled()[3], folds.hmm.joins
    weights.flat += random.normal(0, 0.1, len(weights.flat))
    _, gradient = crf_learning.loss(weights, joins, batch)
    for part in "inner", "outer", "linear", "near", "tails", "outside":
        step = ExonWeights(np.zeros_like(weights.flat))
        getattr(step, part)[:] = 1e-3 * np.sign(getattr(ExonWeights(gradient), part))
        step.inner /= 10
        up, down = (crf_learning.loss(ExonWeights(weights.flat + way * step.flat), joins, batch)[0] for way in (1, -1))
        assert (up - down) / 2 == pytest.approx(gradient @ step.flat, rel=0.03, abs=1e-6)


def test_hints_help_a_model_of_another_species():
    plain, hinted = (bio.find_genes(TEST, species="pombe", hints=each) for each in (None, introns_of(TEST.genes)))
    check_sound(TEST, hinted)
    assert f1(TEST, hinted) > f1(TEST, plain) + 0.03


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"species": "cat"}, "Choose from fly, fission-yeast"),
        ({"species": "fly", "table": 2}, "stops are among"),
        ({"species": "fly", "mode": "meta"}, "one species"),
        ({"hints": introns_of(TEST.genes)}, "Hints are for a model"),
        ({"species": "fly", "hints": [bio.Intron("chr9", 5, 90)]}, "the DNA has none"),
        ({"species": "fly", "hints": [each._replace(start=each.start + 1) for each in introns_of(TEST.genes)]}, "Only"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(seqlab.SeqlabError, match=message):
        bio.find_genes(TEST, **options)


def test_bad_dna_and_annotations_are_named():
    with pytest.raises(seqlab.SeqlabError, match="'c' has '!' at position 5,001"):
        bio.find_genes({"c": LETTERS[:5000] + "!"}, species="fly")
    with pytest.raises(seqlab.SeqlabError, match="Is the annotation its own"):
        bio.GeneModel.train([replace(TRAIN, genes=TEST.genes)])
    with pytest.raises(seqlab.SeqlabError, match="self-training needs 20"):
        bio.self_train({"c": LETTERS[:5000]}, introns=True)


def test_an_annotation_with_only_some_of_the_genes():
    model = bio.GeneModel.train([replace(TRAIN, genes=TRAIN.genes[::3])])
    assert f1(TEST, bio.find_genes(TEST, model=model)) > 0.85


def test_self_training_sees_that_it_is_a_eukaryote():
    model = bio.self_train(TRAIN.sequences)
    assert model.finds_introns
    assert f1(TEST, bio.find_genes(TEST, model=model)) > 0.9


@pytest.mark.parametrize("suffix", ["gff3", "gtf", "gbk"])
def test_each_output_reads_back(command, tmp_path, suffix):
    draft = TEST.pieces([("chromosome", start, start + 2100) for start in range(0, len(LETTERS) - 2100, 2100)])
    (dna := tmp_path / "in.fna").write_text(
        "".join(map(fasta.format_record, draft.sequences, draft.sequences.values()))
    )
    out = tmp_path / f"out.{suffix}"
    assert command("genes", "find", dna, "--species", "fly", "-o", out, "--proteins", tmp_path / "p.faa")[0] == 0
    genes = bio.find_genes(draft, species="Drosophila melanogaster")
    assert [(g[:7], g.parts) for g in bio.read_genome(dna, out).genes] == [(g[:7], g.parts) for g in genes]
    assert [each.letters for each in fasta.by_id([(tmp_path / "p.faa").read_text()], "").values()] == bio.proteins(
        draft, genes
    )
    if shutil.which("gt") and suffix != "gbk":
        subprocess.run(["gt", {"gff3": "gff3validator", "gtf": "gtf_to_gff3"}[suffix], out], check=True)


def test_training_scoring_and_comparing_from_the_command_line(command, tmp_path):
    files, model, found = (f"{SAMPLE}.fna", f"{SAMPLE}.gtf"), tmp_path / "model", tmp_path / "found.gff3"
    assert "for genes with introns" in command("genes", "train", *files, "-o", model)[2]
    command("genes", "find", files[0], "-m", model, "--hints", SAMPLE.with_name("sample.junctions.tab"), "-o", found)
    assert json.loads(command("genes", "eval", found, files[1], "--json")[1])["gene"]["f1"] > 0.9
    output = command("compare", *files, "--folds", 3, "--report", tmp_path / "report.html")[1]
    assert "Exon F1" in output
    assert 'class="intron' in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("species", "folder", "exons", "genes"),
    [("fly", "drosophila_melanogaster", 0.802, 0.617), ("fission-yeast", "schizosaccharomyces_pombe", 0.903, 0.854)],
)
def test_the_bundled_species(corpora, species, folder, exons, genes):
    test = bio.read_genome(*(corpora / "eukaryotes" / folder / f"test.{each}.gz" for each in ("fna", "gff3")))
    found = bio.find_genes(test, species=species)
    check_sound(test, found[:100])
    assert f1(test, found) > exons
    assert f1(test, found, "gene") > genes


def test_a_small_annotation_as_published(corpora):
    plant = bio.read_genome(
        *(corpora / "eukaryotes/arabidopsis_thaliana" / f for f in ("genome.fna.gz", "genes.gff3.gz"))
    )
    test = plant.only(["Chr3", "Chr5"])
    assert f1(test, bio.find_genes(test, model=bio.GeneModel.train([plant.only(["Chr1", "Chr2", "Chr4"])]))) > 0.87


def test_a_damaged_junction_is_named_and_any_space_parts_gtf_attributes(tmp_path):
    (tmp_path / "hints").write_text("c\t5\t90\t1\t1\t0\t6\t0\t38\nc\tn/a\t190\t1\t1\t0\t6\t0\t38\n")
    with pytest.raises(seqlab.SeqlabError, match="line 2 is neither"):
        bio.read_hints(tmp_path / "hints")
    (tmp_path / "gtf").write_text(SAMPLE.with_suffix(".spliced.gtf").read_text().replace(" ", "\xa0"))
    spaced, plain = (bio.read_genome(f"{SAMPLE}.fna", path).genes for path in (tmp_path / "gtf", f"{SAMPLE}.gtf"))
    assert spaced == plain
