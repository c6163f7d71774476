import tomllib

import numpy as np
import pytest
from Bio.Seq import Seq, reverse_complement
from made_up_genomes import made_up_genome
from support import ROOT

import seqlab
from seqlab.bio import Gene, GeneModel, find_genes, gene_sequences, proteins, read_genome
from seqlab.bio.annotated import Annotated
from seqlab.bio.prokaryote import codon_network, learning
from seqlab.bio.prokaryote.weights import FinderWeights
from seqlab.evaluation.genes import gene_scores

GENOME = made_up_genome(60)
LETTERS, GENES = GENOME.sequences["contig"], GENOME.genes


def places(genes):
    return [gene[:4] for gene in genes]


def f1(genome, genes, key="exact"):
    return gene_scores(genome.genes, genes, genome.lengths)[key]["f1"]


def test_planted_genes_are_found_with_confidence():
    found = find_genes({"contig": LETTERS})
    assert f1(GENOME, found) > 0.95
    assert all(0 < gene.start_confidence <= gene.confidence <= 1 and gene.table == 11 for gene in found)


@pytest.mark.parametrize(
    "spelled", [LETTERS.lower(), LETTERS.replace("T", "U"), LETTERS.encode(), Seq(LETTERS)], ids=type
)
def test_spellings_give_the_same_genes(spelled):
    assert find_genes({"empty": "", "contig": spelled}) == find_genes({"contig": LETTERS})


def test_an_ambiguous_base_breaks_no_gene():
    middle = GENES[3].start + 100
    assert GENES[3][:4] in places(find_genes({"contig": LETTERS[:middle] + "R" + LETTERS[middle + 1 :]}))


@pytest.mark.parametrize("letters", ["", "A", "ATGAAATAA", "N" * 5000, "ACGT" * 10])
@pytest.mark.parametrize("circular", [False, True])
def test_next_to_nothing_has_no_genes(letters, circular):
    assert find_genes({"contig": letters}, circular=circular) == find_genes({}) == []


@pytest.mark.parametrize(
    ("genome", "options", "message"),
    [
        ({"p": "MKVLAAGIWQEEFLPRSTMKVLAAGIW"}, {}, "looks like protein"),
        ({"c": "ACGT" * 10 + "!"}, {}, "position 41"),
        ("ACGT", {}, "contig"),
        ({"c": "ACGT"}, {"table": 7}, "no genetic code 7"),
        ({"c": "ACGT"}, {"circular": ["d"]}, "no contig 'd'"),
    ],
)
def test_mistakes_are_named(genome, options, message):
    with pytest.raises(seqlab.SeqlabError, match=message):
        find_genes(genome, **options)


def test_no_gene_crosses_a_gap():
    cut = GENES[5].start + 210
    found = find_genes({"contig": LETTERS[:cut] + "N" * 60 + LETTERS[cut + 60 :]})
    assert not [gene for gene in found if gene.start < cut + 60 and gene.end > cut]
    assert [gene.partial for gene in found if gene.end == cut] == [True]


@pytest.mark.parametrize("strand", "+-")
def test_a_gene_over_the_origin_is_one_and_a_cut_one_is_partial(strand):
    gene = max((gene for gene in GENES if gene.strand == strand), key=lambda gene: gene.end - gene.start)
    cut, size = gene.start + 400, len(LETTERS)
    turned = {"contig": LETTERS[cut:] + LETTERS[:cut]}
    whole = find_genes(turned, circular=True)[-1]
    assert (whole[1:4], whole.partial) == ((size - 400, size + gene.end - cut, strand), False)
    assert gene_sequences(turned, [whole]) == gene_sequences(GENOME, [gene])
    first, *_, last = find_genes(turned)
    assert (first.lacks_start, last.lacks_start, first.lacks_stop, last.lacks_stop) == (
        strand == "+",
        strand == "-",
        strand == "-",
        strand == "+",
    )


def test_a_short_plasmid_gets_genes_from_the_prior():
    plasmid = made_up_genome(4, seed=1)
    assert f1(plasmid, find_genes(plasmid), "stop") == 1


@pytest.mark.parametrize("table", [4, 11])
def test_the_code_is_detected_and_translates(table):
    genome = made_up_genome(80, table=table, gc=0.3)
    found = find_genes(genome)
    assert ({gene.table for gene in found}, f1(genome, found, "stop") > 0.95) == ({table}, True)
    whole = [gene for gene in found if not gene.partial]
    assert proteins(genome, whole) == [Seq(each).translate(table, cds=True) for each in gene_sequences(genome, whole)]


def test_the_reverse_complement_gives_the_mirrored_genes():
    size = len(LETTERS)
    mirrored = [
        ("contig", size - gene.end, size - gene.start, "+-"[gene.strand == "+"])
        for gene in find_genes({"contig": reverse_complement(LETTERS)})
    ]
    assert sorted(mirrored) == places(find_genes(GENOME))


@pytest.mark.parametrize("method", ["finder", "hmm", "memm", "crf"])
def test_every_method_learns_and_comes_back_whole(method, tmp_path):
    model = GeneModel.train([made_up_genome(150, seed=1)], method)
    model.save(tmp_path / "model")
    found = find_genes(GENOME, model=model)
    assert f1(GENOME, found, "nucleotide") > 0.9
    assert find_genes(GENOME, model=GeneModel.load(tmp_path / "model")) == found
    assert find_genes({"contig": "N" * 50}, model=model) == []
    with pytest.raises(seqlab.SeqlabError, match="finds genes"):
        seqlab.load(tmp_path / "model")


def test_an_annotation_of_another_sequence_is_refused():
    other = made_up_genome(60, seed=1)
    other.genes = GENES[:40]
    with pytest.raises(seqlab.SeqlabError, match="annotation its own"):
        GeneModel.train([other])


def test_the_finders_gradient_matches_finite_differences():
    genome, random = Annotated.of(made_up_genome(6)), np.random.default_rng(0)
    weights = FinderWeights(FinderWeights.random(random).flat.astype(np.float64))
    weights.gaps[:] = random.normal(0, 0.3, weights.gaps.shape)
    [batch] = learning._batches(learning._Lesson.of(genome, GeneModel.load().engine.priors), weights, True)
    gradient = learning.loss(weights, batch)[1]
    for direction in random.normal(0, 1e-7, (10, len(gradient))):
        higher, lower = (learning.loss(FinderWeights(weights.flat + sign * direction), batch)[0] for sign in (1, -1))
        assert (higher - lower) / 2 == pytest.approx(gradient @ direction, rel=1e-4)


def test_the_codon_networks_gradient_matches_finite_differences():
    random = np.random.default_rng(0)
    factors, batch = codon_network._Factors(random), codon_network.fragments_of(Annotated.of(GENOME), random)[0]
    batch, start = (batch[0][::100], batch[1][::100]), factors.flat.copy()
    gradient = factors.loss(batch)[1]
    for direction in random.normal(0, 1e-4, (3, len(start))) + 1e-4 * np.sign(gradient):
        losses = []
        for sign in 1, -1:
            factors.flat[:] = start + sign * direction
            losses.append(factors.loss(batch)[0])
        assert (losses[0] - losses[1]) / 2 == pytest.approx(gradient @ direction, rel=0.02)


def test_scores_by_hand():
    reference = [Gene("c", 0, 600, "+"), Gene("c", 700, 850, "-"), Gene("c", 900, 1020, "+")]
    predicted = [Gene("c", 30, 600, "+"), Gene("c", 700, 850, "+"), Gene("c", 900, 1020, "+")]
    scores = gene_scores(reference, predicted, {"c": 1000})
    counts = {key: (each["right"], each["reference"], each["predicted"]) for key, each in scores.items()}
    assert (counts["stop"], counts["exact"], counts["short_stop"]) == ((2, 3, 3), (1, 3, 3), (1, 2, 2))
    assert counts["nucleotide"] == (690, 850, 840)


def catalogued(corpora, name):
    files = tomllib.loads((ROOT / "corpora/catalogue.toml").read_text(encoding="utf-8"))[name]["genome"]
    return read_genome(*(corpora / file for file in files))


def test_a_phage_that_the_bundled_finder_never_saw(corpora):
    phage = catalogued(corpora, "lambda")
    assert f1(phage, find_genes(phage), "stop") >= 0.88


def test_mycoplasma_needs_no_table(corpora):
    assert {gene.table for gene in find_genes(catalogued(corpora, "m-genitalium"))} == {4}


@pytest.mark.parametrize(("method", "floor"), [("hmm", 0.96), ("crf", 0.96), ("finder", 0.98)])
def test_half_of_e_coli_teaches_the_rest(corpora, method, floor):
    coli = catalogued(corpora, "e-coli")
    [(contig, size)] = coli.lengths.items()
    first, second = coli.pieces([(contig, 0, size // 2)]), coli.pieces([(contig, size // 2, size)])
    assert f1(second, find_genes(second, model=GeneModel.train([first], method)), "nucleotide") >= floor
