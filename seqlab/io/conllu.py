"""CoNLL-U, the format of Universal Dependencies treebanks."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import compress, count
from operator import not_

from seqlab.corpus import Corpus, Sentence, Spelling
from seqlab.errors import DataError, OptionError
from seqlab.io.files import whole_lines

COLUMNS = ["id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc"]
LABEL_COLUMNS = ["upos", "xpos", "feats", "deprel", "lemma", "misc"]
UNIVERSAL_TAGS = {"ADJ", "ADP", "ADV", "AUX", "CCONJ", "CONJ", "DET", "INTJ", "NOUN"}
UNIVERSAL_TAGS |= {"NUM", "PART", "PRON", "PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X"}
LONGEST_SENTENCE = 1_000_000  # Lines.
_WIDTH, _FORM, _MISC = len(COLUMNS), 1, 9
_NUMBERS = [str(number) for number in range(1, 1000)]
_ID = re.compile(r"[0-9]{1,9}(?:[-.][0-9]{1,9})?")
_TEXT = re.compile(r"#\s*text\s*=(.*)")
_OPENING = re.compile(
    r"#\s*(?:newdoc|newpar|(?:sent_id|text|global\.columns|generator)\s*=)|[0-9][-.0-9]*(?:\t[^\t]*){9}"
)


def looks_like_conllu(first_line: str) -> bool:
    return bool(_OPENING.match(first_line))


def label_column(name: str) -> int:
    if name.lower() not in LABEL_COLUMNS:
        raise OptionError(f"CoNLL-U has no label column {name!r}. Choose from {', '.join(LABEL_COLUMNS)}.")
    return COLUMNS.index(name.lower())


@dataclass(slots=True)
class Block:
    """A sentence's lines."""

    comments: list[str]
    fields: list[str]  # of all its other lines, end to end
    is_word: list[bool] | None  # for each of those lines; None if all are words, not ranges or empty nodes

    def column(self, column: int) -> list[str]:
        values = self.fields[column::_WIDTH]
        return values if self.is_word is None else list(compress(values, self.is_word))

    def spelling(self) -> Spelling:
        text = next((match[1].strip() for match in map(_TEXT.match, self.comments) if match), None)
        starts_paragraph = any(comment.startswith(("# newpar", "# newdoc")) for comment in self.comments)
        ids, n_words = self.fields[::_WIDTH], sum(self.is_word or ())
        contractions: list[tuple[int, int, str]] = []
        for row in range(len(ids)) if self.is_word else ():
            first, _, last = ids[row].partition("-")
            if last and (contractions[-1][1] if contractions else 0) < int(first) < int(last) <= n_words:
                contractions.append((int(first) - 1, int(last), self.fields[row * _WIDTH + _FORM]))
        notes = [] if text else zip(ids, self.fields[_MISC::_WIDTH], strict=True)
        unspaced = [int(id_.split("-")[-1]) - 1 for id_, note in notes if "SpaceAfter=No" in note and "." not in id_]
        return Spelling(text, starts_paragraph, unspaced, contractions)


def parse(blocks: Iterable[str], name: str) -> Iterator[list[Block]]:
    """Batches of sentences, each as soon as its closing blank line has arrived."""
    open_lines: list[str] = []
    number = 1  # Of the first open line.
    for lines in whole_lines(blocks, name):
        batch, start = [], 0
        for blank in compress(count(), map(not_, map(str.strip, lines))):
            open_lines += lines[start:blank]
            if open_lines:
                batch.append(_block(open_lines, name, number))
            open_lines, number, start = [], number + len(open_lines) + 1, blank + 1
        open_lines += lines[start:]
        if len(open_lines) > LONGEST_SENTENCE:
            raise DataError(
                f"{name}, line {number}: a sentence of over {LONGEST_SENTENCE:,} lines, which is the limit."
            )
        yield batch
    if open_lines:
        yield [_block(open_lines, name, number)]


def _block(lines: list[str], name: str, number: int) -> Block:
    n_comments = 0
    while n_comments < len(lines) and lines[n_comments][0] == "#":
        n_comments += 1
    rows = lines[n_comments:]
    fields = "\t".join(rows).split("\t") if rows else []
    ids = fields[::_WIDTH]
    if len(fields) == _WIDTH * len(rows) and ids == _NUMBERS[: len(rows)]:
        return Block(lines[:n_comments], fields, None)
    return _checked_block(lines, name, number)


def _checked_block(lines: list[str], name: str, first_number: int) -> Block:
    comments, fields, is_word, n_words = [], [], [], 0
    for number, line in enumerate(lines, first_number):
        row = line.removeprefix("\ufeff").strip(" ").split("\t")
        if row[0].startswith("#"):
            comments.append(line.removeprefix("\ufeff"))
            continue
        if len(row) < _WIDTH or any(extra.strip() for extra in row[_WIDTH:]):
            found = f"{len(row)} tab-separated columns, but CoNLL-U has {_WIDTH}"
            raise DataError(f"{name}, line {number}: {found}. The line is {line!r:.60}.")
        if not _ID.fullmatch(row[0]):
            raise DataError(f"{name}, line {number}: {row[0]!r:.20} is not a word's id, such as 1, 1-2 or 8.1.")
        is_word.append(row[0].isdigit())
        n_words += is_word[-1]
        if is_word[-1] and int(row[0]) != n_words:
            remedy = (
                "Is a blank line missing before it?" if int(row[0]) == 1 else "Number each sentence's words from 1."
            )
            raise DataError(f"{name}, line {number}: word {n_words} has the id {row[0]}. {remedy}")
        fields += row[:_WIDTH]
    return Block(comments, fields, is_word)


def read_corpus(blocks: Iterable[str], name: str, label: str | None) -> Corpus:
    column = label_column(label or "upos")
    corpus = Corpus([], [], COLUMNS[column])
    shared: dict[str, str | None] = {} if corpus.column in ("feats", "misc") else {"_": None, "": None}
    for batch in parse(blocks, name):
        for block in batch:
            if words := block.column(_FORM):
                labels = block.column(column)
                corpus.sequences.append(words)
                corpus.labels.append(list(map(shared.setdefault, labels, labels)))  # One object a label saves memory.
                corpus.spellings.append(block.spelling())
    if corpus.sequences and not any(shared.values()):
        raise DataError(f"{name} has nothing in its {corpus.column} column. Choose another with --label, such as xpos.")
    return corpus


def read_sentences(blocks: Iterable[str], name: str) -> Iterator[list[Sentence]]:
    for batch in parse(blocks, name):
        yield [Sentence(block.column(_FORM), source=block) for block in batch]


def format_sentence(sentence: Sentence, column: int, number: int) -> str:
    """With its labels in a column. A sentence that was read from CoNLL-U keeps everything else."""
    block = sentence.source if isinstance(sentence.source, Block) else _new_block(sentence, number)
    fields = block.fields.copy()
    if block.is_word is None:
        fields[column::_WIDTH] = map(str, sentence.labels)
    else:
        for place, label in zip(
            compress(range(column, len(fields), _WIDTH), block.is_word), sentence.labels, strict=True
        ):
            fields[place] = str(label)
    return "\n".join([*block.comments, *map("\t".join, zip(*[iter(fields)] * _WIDTH, strict=True)), "\n"])


def _new_block(sentence: Sentence, number: int) -> Block:
    tokens, starts, ends = sentence.tokens, sentence.starts, sentence.ends
    text = " ".join(tokens) if sentence.text is None else sentence.text
    fields: list[str] = []
    is_word, t = [], 0
    while t < len(tokens):
        last = t + 1
        while starts and last < len(tokens) and starts[last] == starts[t]:
            last += 1
        note = "SpaceAfter=No" if starts and last < len(tokens) and starts[last] == ends[t] else "_"
        if last > t + 1:  # A contraction.
            fields += f"{t + 1}-{last}", text[starts[t] - starts[0] : ends[t] - starts[0]], *"_______", note
            is_word.append(False)
        for word in range(t, last):
            fields += str(word + 1), tokens[word], *"_______", note if last == t + 1 else "_"
            is_word.append(True)
        t = last
    comments = [f"# sent_id = {number}", "# text = " + " ".join(text.split())]
    return Block(comments, fields, None if all(is_word) else is_word)
