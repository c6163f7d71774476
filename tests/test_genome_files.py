import gzip
import json
import shutil
import subprocess

import pytest
from Bio import SeqIO
from Bio.Seq import Seq
from Bio.SeqFeature import Location, SeqFeature
from Bio.SeqRecord import SeqRecord
from support import ROOT

from seqlab import SeqlabError
from seqlab.bio import Gene, find_genes, read_genome

FASTA, GFF3 = ROOT / "corpora/sample.fna", ROOT / "corpora/sample.gff3"
SAMPLE = read_genome(FASTA, GFF3)
LETTERS = SAMPLE.sequences["plasmid"]


def write_genbank(path, features):
    record = SeqRecord(Seq(LETTERS), "plasmid.1", annotations={"molecule_type": "DNA", "topology": "circular"})
    for text, qualifiers in features:
        record.features.append(SeqFeature(Location.fromstring(text, len(LETTERS), True), "CDS", qualifiers=qualifiers))
    SeqIO.write(record, path, "genbank")
    return path


def test_fasta_as_people_save_it(tmp_path):
    text = "\ufeff; a remark\n>empty\n\n" + FASTA.read_text().lower()
    (tmp_path / "genome").write_bytes(gzip.compress(text.replace("\n", " \r\n").encode()))
    assert read_genome(tmp_path / "genome").sequences == {"empty": "", "plasmid": LETTERS.lower()}


def test_genbank_locations(tmp_path):
    size = len(LETTERS)
    features = [
        ("complement(4..99)", {"product": "pseudouridine synthase", "transl_table": 4}),
        (f"join({size - 29}..{size},1..60)", {}),
        (f"complement(join({size - 29}..{size},1..60))", {}),
        ("<1..92", {"codon_start": 3}),
        ("200..400", {"pseudo": None}),
    ]
    genome = read_genome(write_genbank(tmp_path / "genome.gb", features))
    assert [gene[1:] for gene in genome.genes] == [
        Gene("", 3, 99, "-", table=4)[1:],
        Gene("", size - 30, size + 60, "+")[1:],
        Gene("", size - 30, size + 60, "-")[1:],
        Gene("", 2, 92, "+", lacks_start=True)[1:],
    ]
    assert (len(genome.pseudogenes), genome.circular) == (1, {"plasmid.1"})


def test_gff3_as_programs_write_it(tmp_path):
    size = len(LETTERS)
    rows = [
        "CDS\t10\t60\t.\t-\t0\tID=a;note=pseudouridine, free text",
        "CDS\t60\t110\t.\t-\t2\tID=a",
        "CDS\t200\t300\t.\t+\t0\tParent=p",
        "gene\t200\t300\t.\t+\t.\tID=p;pseudo=true",
        f"CDS\t{size - 29}\t60\t.\t+\t0\t.",
    ]
    (tmp_path / "genes").write_text("".join(f"plasmid.3\t.\t{row}\r\n" for row in rows))
    genome = read_genome(FASTA, tmp_path / "genes")
    assert [gene.parts for gene in genome.genes] == [((59, 108, "-"), (9, 60, "-")), ((size - 30, size + 60, "+"),)]
    assert genome.circular == {"plasmid"}


@pytest.mark.parametrize(
    ("genome", "annotation", "message"),
    [
        (">a\nACGT\n>a\nACGT\n", None, "line 3: the id 'a' is repeated"),
        ("ACGT\n", None, "FASTA starts with >"),
        ("", None, "is empty"),
        ("LOCUS       a\nORIGIN\n", None, "cut short"),
        (">a\nACGT\n", "a\t.\tCDS\t1\t3\t.\t+\t0\tID=x\n" * 9, "an ID of its own"),
        (">a\nACGT\n", "b\t.\tCDS\t1\t3\t.\t+\t0\t.\n", "no such sequence"),
        (">a\nACGT\n", "a\t.\tCDS\t10\t30\t.\t+\t0\t.\n", "another genome"),
        (">a\nACGT\n", "##gff-version 3\na\t.\tCDS\tx\t3\t.\t+\t0\t.\n", "line 2: the start and end"),
    ],
)
def test_bad_files_are_named(tmp_path, genome, annotation, message):
    (tmp_path / "genome").write_text(genome)
    (tmp_path / "genes").write_text(annotation or "")
    with pytest.raises(SeqlabError, match=message):
        read_genome(tmp_path / "genome", annotation and tmp_path / "genes")


@pytest.fixture
def awkward(command, tmp_path):
    """The output for a circle whose origin is in a gene, and a cut contig, both with awkward names."""
    cut = SAMPLE.genes[2].start + 150
    (tmp_path / "in").write_text(f">a;b=c%2,é circular\n{LETTERS[cut:]}{LETTERS[:cut]}\n>#2\n{LETTERS[cut:5000]}\n")
    files = "--proteins", tmp_path / "faa", "--nucleotides", tmp_path / "fna"
    status, _, messages = command("genes", "find", tmp_path / "in", "-o", tmp_path / "gff3", *files)
    assert (status, "by genetic code 11" in messages) == (0, True)
    return tmp_path


def test_output_reads_back_and_ids_match(awkward):
    genes = find_genes(read_genome(awkward / "in"))
    assert (max(gene.end for gene in genes) > len(LETTERS), any(gene.partial for gene in genes)) == (True, True)
    assert [gene[:7] for gene in read_genome(awkward / "in", awkward / "gff3").genes] == [gene[:7] for gene in genes]
    rows = [line.split("\t") for line in (awkward / "gff3").read_text().splitlines() if "\tCDS\t" in line]
    for name in ("faa", "fna"):
        assert [f"ID={each.id}" for each in SeqIO.parse(awkward / name, "fasta")] == [
            row[8].split(";")[0] for row in rows
        ]


@pytest.mark.skipif(not shutil.which("gt"), reason="needs GenomeTools")
def test_genometools_finds_the_gff3_valid(awkward):
    assert b"is valid" in subprocess.check_output(["gt", "gff3validator", "-typecheck", "so", awkward / "gff3"])


def test_train_find_and_eval(command, tmp_path):
    model, found = tmp_path / "model", tmp_path / "found.gff3"
    assert command("genes", "train", FASTA, GFF3, "-o", model, "--method", "crf", "-q") == (0, "", "")
    assert command("genes", "find", FASTA, "-m", model, "-o", found, "-q") == (0, "", "")
    assert json.loads(command("genes", "eval", found, GFF3, "--json")[1])["nucleotide"]["f1"] > 0.9
    assert "100.00%" in command("genes", "eval", GFF3, GFF3)[1]
    assert "also an input" in command("genes", "find", found, "-o", found)[2]
    assert "marks no genes" in command("genes", "train", FASTA, "--method", "crf", "-o", model)[2]


def test_contigs_whose_names_differ_only_after_a_dot(command, tmp_path):
    rows = [("c.2", 900, 802), ("c.1", 100, 1)]
    text = "".join(
        f"##sequence-region {name} 1 {size}\n{name}\t.\tCDS\t{at}\t{at + 98}\t.\t+\t0\t.\n" for name, size, at in rows
    )
    (tmp_path / "genes").write_text("##gff-version 3\n" + text)
    assert (
        json.loads(command("genes", "eval", tmp_path / "genes", tmp_path / "genes", "--json")[1])["exact"]["right"] == 2
    )
