"""From files of DNA to files of genes, proteins and coding sequences."""

import os
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, NamedTuple

from seqlab.bio.finding import find_in_batches
from seqlab.bio.gene_models import GeneModel
from seqlab.bio.given import as_genome
from seqlab.bio.products import gene_sequences, proteins
from seqlab.bio.request import Plan, Request
from seqlab.bio.sites import start_sites
from seqlab.data.genes import Gene
from seqlab.data.genomes import Genome
from seqlab.errors import OptionError, SeqlabError
from seqlab.io.bio import fasta, genbank, gff3, gtf
from seqlab.io.bio.contigs import opened_contigs
from seqlab.io.bio.gene_headers import plain_headers, prodigal_headers
from seqlab.io.files import PathLike, check_outputs, is_standard_output, suffix_of, writing_text
from seqlab.native.threads import ordered_map

FORMATS = {"gff3": ".gff3", "gtf": ".gtf", "genbank": ".gbk"}
_GENBANK = ".gb", ".gbk", ".gbff", ".genbank"
_UNWRITTEN = ".bed", ".fa", ".faa", ".fna", ".fasta", ".csv", ".tsv", ".json", ".jsonl", ".sco"


class Outputs(NamedTuple):
    genes: str
    proteins: str | None
    nucleotides: str | None

    def within(self, source: str, format: str | None) -> Outputs:
        """Where these are folders: a file in each, named after the source."""
        stem = Path(source).name.removesuffix(".gz").removesuffix(".bz2").removesuffix(".xz").rpartition(".")[0]
        names = ((stem or Path(source).name) + suffix for suffix in (FORMATS[format or "gff3"], ".faa", ".fna"))
        return Outputs(*(folder and os.path.join(folder, name) for folder, name in zip(self, names, strict=True)))  # type: ignore[arg-type]


class Result(NamedTuple):
    plan: Plan
    counts: Counter[str]  # of bases, genes and partial genes
    tables: Counter[int | None]

    def __str__(self) -> str:
        found = "Found {genes:,} genes ({partial:,} partial) in {bases:,} bases".format_map(self.counts)
        codes = [
            f"{table} ({count:,} genes)" if len(self.tables) > 1 else str(table)
            for table, count in self.tables.most_common()
        ]
        return f"{self.plan.summary} {found}{', by genetic code ' * bool(codes)}{', '.join(codes)}."


@dataclass(frozen=True)
class GeneFinding:
    request: Request
    model: GeneModel | None = None
    circular: bool | Collection[str] | None = None
    format: str | None = None  # None: by the output's name
    like_prodigal: bool = False  # the FASTA headers

    def run(self, source: PathLike, outputs: Outputs, before_closing: Callable[[Plan], None] | None = None) -> Result:
        """No output takes its name unless all are complete."""
        suffix = suffix_of(outputs.genes)
        if not self.format and suffix in _UNWRITTEN:
            raise OptionError(
                f"Genes are written as GFF3, GTF or GenBank, not as {suffix}. See --format and --proteins."
            )
        format = self.format or ("genbank" if suffix in _GENBANK else "gtf" if suffix == ".gtf" else "gff3")
        counts, tables = Counter[str](), Counter[int | None]()
        with opened_contigs(source) as batches, ExitStack() as stack:
            files = [stack.enter_context(writing_text(path)) if path else None for path in outputs]

            def write(batch: Genome, genes: list[Gene]) -> None:
                self._write(files, batch, genes, format, counts["contigs"])
                counts.update(contigs=len(batch.sequences), bases=batch.size, genes=len(genes))
                counts.update(partial=sum(gene.partial for gene in genes))
                tables.update(gene.table for gene in genes)

            def shaped() -> Iterator[Genome]:
                return (as_genome(batch, self.circular) for batch in batches())

            plan = find_in_batches(shaped, write, self.request, self.model)
            for file in filter(None, files):
                file.flush()
            if before_closing:
                before_closing(plan)
        return Result(plan, counts, tables)

    def _write(self, files: list[IO[str] | None], batch: Genome, genes: list[Gene], format: str, n_before: int) -> None:
        of_genes, of_proteins, of_nucleotides = files
        sites = start_sites(batch, genes)
        translated = proteins(batch, genes) if of_proteins or format == "genbank" else []
        sequences = gene_sequences(batch, genes) if of_nucleotides or (of_proteins and self.like_prodigal) else []
        assert of_genes
        if format == "gtf":
            of_genes.writelines(gtf.format_genes(batch, genes))
        elif format == "genbank":
            of_genes.write(genbank.format_genes(batch, genes, sites, translated))
        else:
            of_genes.write(gff3.VERSION * (not n_before) + "".join(gff3.format_genes(batch, genes, sites)))
        if not (of_proteins or of_nucleotides):
            return
        if self.like_prodigal:
            numbers = {name: k for k, name in enumerate(batch.sequences, n_before + 1)}
            headers = prodigal_headers(genes, sites, sequences, numbers)
            translated = [each + "*" * (not gene.lacks_stop) for each, gene in zip(translated, genes, strict=False)]
        else:
            headers = plain_headers(genes)
        for file, letters in (of_proteins, translated), (of_nucleotides, sequences):
            if file:
                file.write("".join(map(fasta.format_record, headers, letters)))

    def run_each(self, sources: Sequence[str], folders: Outputs, *inputs: str | None) -> Iterator[Result | SeqlabError]:
        """Each source is a job of its own, and a bad one stops no other."""
        if is_standard_output(folders.genes):
            raise OptionError("With several genomes, -o names a folder, which gets a file for each.")
        outputs = [folders.within(source, self.format) for source in sources]
        for folder in filter(None, folders):
            if os.path.isfile(folder) or (suffix_of(folder) in (*_GENBANK, *_UNWRITTEN, ".gff", ".gff3", ".gtf")):
                raise OptionError(f"With several genomes, each output is a folder, which {folder} is not.")
            os.makedirs(folder, exist_ok=True)
        check_outputs([path for each in outputs for path in each], *sources, *inputs)
        alone = replace(self, request=self.request._replace(threads=1))

        def run(k: int) -> Result | SeqlabError:
            try:
                return alone.run(sources[k], outputs[k])
            except SeqlabError as error:
                return error

        return ordered_map(run, range(len(sources)), self.request.threads)
