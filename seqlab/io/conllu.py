"""CoNLL-U, the format of Universal Dependencies treebanks."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress, count
from operator import not_
from typing import Any

from seqlab.corpus import Corpus, Sentence, Spelling, words_of
from seqlab.errors import DataError, OptionError, missing_columns
from seqlab.io.blocks import paragraphs

COLUMNS = ["id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc"]
LABEL_COLUMNS = ["upos", "xpos", "feats", "deprel", "lemma", "misc"]
UNIVERSAL_TAGS = {"ADJ", "ADP", "ADV", "AUX", "CCONJ", "CONJ", "DET", "INTJ", "NOUN"}
UNIVERSAL_TAGS |= {"NUM", "PART", "PRON", "PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X"}
_WIDTH, _FORM, _MISC = len(COLUMNS), 1, 9
_NUMBERS = [str(number) for number in range(1, 1000)]
_ID = re.compile(r"[0-9]{1,9}(?:[-.][0-9]{1,9})?")
_HEADING = re.compile(r"(?:#.*\n)+")
_TEXT = re.compile(r"\n# *text *=(.*)")
_OPENING = re.compile(r"[0-9][-.0-9]*(?:\t[^\t]*){9}")


def looks_like_conllu(first_line: str) -> bool:
    return bool(_OPENING.match(first_line))


def label_column(name: str | int) -> int:
    name = COLUMNS[int(name) - 1] if str(name) in _NUMBERS[:_WIDTH] else str(name)
    if name.lower() not in LABEL_COLUMNS:
        raise OptionError(f"CoNLL-U has no label column {name!r}. Choose from {', '.join(LABEL_COLUMNS)}.")
    return COLUMNS.index(name.lower())


@dataclass(slots=True)
class Block:
    """A sentence's lines."""

    comments: str  # each with its line end
    fields: list[str]  # of all its other lines, end to end
    is_word: list[bool] | None  # for each of those lines; None if all are words, not ranges or empty nodes

    def column(self, column: int) -> list[str]:
        values = self.fields[column::_WIDTH]
        return values if self.is_word is None else list(compress(values, self.is_word))

    def tokens(self, extras: list[int]) -> list[Any]:
        return list(zip(*map(self.column, [_FORM, *extras]), strict=True)) if extras else self.column(_FORM)

    def spelling(self) -> Spelling:
        spelling = spelling_of(self.comments)
        if self.is_word:
            end, n_words = 0, sum(self.is_word)
            for row in compress(count(0, _WIDTH), map(not_, self.is_word)):
                first, _, last = self.fields[row].partition("-")
                if last and end < int(first) < int(last) <= n_words:
                    spelling.contractions.append((int(first) - 1, end := int(last), self.fields[row + _FORM]))
        if not spelling.text and "SpaceAfter=No" in "".join(self.fields[_MISC::_WIDTH]):
            notes = zip(self.fields[::_WIDTH], self.fields[_MISC::_WIDTH], strict=True)
            spelling.unspaced.extend(
                int(id_.split("-")[-1]) - 1 for id_, note in notes if "SpaceAfter=No" in note and "." not in id_
            )
        return spelling


def spelling_of(comments: str) -> Spelling:
    joined = "\n" + comments
    match = _TEXT.search(joined)
    return Spelling(match[1].strip() if match else None, "\n# newpar" in joined or "\n# newdoc" in joined, [], [])


def parse(blocks: Iterable[str], name: str) -> Iterator[list[Block]]:
    for batch in paragraphs(blocks, name):
        yield [_block(text, name, number) for text, number in batch]


def _block(text: str, name: str, number: int) -> Block:
    heading = match[0] if (match := _HEADING.match(text)) else ""
    rows = text[len(heading) :]
    fields = rows.replace("\n", "\t").split("\t")
    ids, n_rows = fields[::_WIDTH], rows.count("\n") + 1
    if len(fields) == _WIDTH * n_rows:
        if ids == _NUMBERS[:n_rows]:
            return Block(heading, fields, None)
        is_word = list(map(str.isdigit, ids))
        others = compress(ids, map(not_, is_word))
        if list(compress(ids, is_word)) == _NUMBERS[: sum(is_word)] and all(map(_ID.fullmatch, others)):
            return Block(heading, fields, is_word)
    return _checked_block(text.split("\n"), name, number)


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
    return Block("".join(line + "\n" for line in comments), fields, is_word)


def read_corpus(
    blocks: Iterable[str], name: str, label: str | int | None, features: Sequence[str | int] | None
) -> Corpus:
    column, extras = label_column(label or "upos"), list(map(label_column, features or ()))
    corpus = Corpus([], [], COLUMNS[column], features=[COLUMNS[k] for k in extras])
    shared: dict[str, str | None] = {} if corpus.column in ("feats", "misc") else {"_": None, "": None}
    for batch in parse(blocks, name):
        for block in batch:
            if words := block.tokens(extras):
                labels = block.column(column)
                corpus.sequences.append(words)
                corpus.labels.append(list(map(shared.setdefault, labels, labels)))  # One object a label saves memory.
                corpus.spellings.append(block.spelling())
    if corpus.sequences and not any(shared.values()):
        raise DataError(f"{name} has nothing in its {corpus.column} column. Choose another with --label, such as xpos.")
    return corpus


def read_sentences(blocks: Iterable[str], name: str, features: Sequence[str]) -> Iterator[list[Sentence]]:
    if not {*features} <= {*LABEL_COLUMNS}:
        raise missing_columns(features, name)
    extras = list(map(label_column, features))
    for batch in parse(blocks, name):
        yield [Sentence(block.tokens(extras), source=block) for block in batch]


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
    return block.comments + "\n".join([*map("\t".join, zip(*[iter(fields)] * _WIDTH, strict=True)), "\n"])


def _new_block(sentence: Sentence, number: int) -> Block:
    tokens, starts, ends = words_of(sentence.tokens), sentence.starts, sentence.ends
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
    comments = f"# sent_id = {number}\n# text = {' '.join(text.split())}\n"
    return Block(comments, fields, None if all(is_word) else is_word)
