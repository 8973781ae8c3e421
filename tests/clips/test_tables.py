import csv
import gzip
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vbench import tables
from vbench.errors import UserError
from vbench.tables import read_table

COLUMNS = {"id": "id", "utt_id": "id", "text": "text", "sentence": "text"}
ROWS = [{"id": "a", "text": "one, two"}, {"id": "b", "text": "three"}]


def read(folder, content, name="t.csv", **options):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(read_table(folder / name, COLUMNS, required=("id", "text"), **options))


@pytest.mark.parametrize(
    ("name", "content", "lines"),
    [
        ("t.csv", 'id,text\na,"one, two"\nb,three', [2, 3]),
        ("t.csv", "\ufeffUtt ID;Sentence\r\na;one, two\r\n;\r\n\r\nb;three\r\n", [2, 5]),
        ("t.csv", "sep=;\rText;ID;;\rone, two;a;;\rthree;b;;\r", [3, 4]),
        ("t.csv", 'My "test\n\n"id", "text"\n"a", "one, two"\n"b", "three"\n', [4, 5]),
        ("t.tsv", "Results\t\nid\ttext\na\tone, two\nid\ttext\nb\tthree\n", [3, 5]),
        ("t.jsonl", '{"ID": "a", "text": "one, two"}\r\n\r\n{"id": "b", "sentence": "three"}', [1, 3]),
        ("t.json", '[\n {"id": "a",\n  "text": "one, two"},\n {"id": "b", "text": "three"}\n]\n', [2, 4]),
        ("t.tsv.gz", gzip.compress(b"id\ttext\na\tone, two\nb\tthree\n", mtime=0), [2, 3]),
        ("t.tsv", "Run of Monday\na\tone, two\nb\tthree\n", [2, 3]),
        ("t.csv", 'a,"one, two"\nb,three\n', [1, 2]),
        ("text", "a one, two\nb  three \n", [1, 2]),
    ],
)
def test_ways_of_saving_give_the_same_rows(tmp_path, name, content, lines):
    assert read(tmp_path, content, name, headerless=("id", "text")) == list(zip(lines, ROWS, strict=True))


def test_unbalanced_quotes_in_tsv_swallow_no_rows(tmp_path):
    rows = read(tmp_path, 'id\ttext\na\t"Open\nb\tmiddle\nc\tclose"\n', "t.tsv")
    assert [row["text"] for _, row in rows] == ['"Open', "middle", 'close"']


def test_a_transcript_that_is_a_column_name_is_no_header(tmp_path):
    rows = read(tmp_path, "a\ttext\nb\nc\tsentence\n", "t.tsv", headerless=("id", "text"))
    assert [row["text"] for _, row in rows] == ["text", "", "sentence"]


def test_the_preferred_spelling_wins_and_other_columns_stay(tmp_path):
    assert read(tmp_path, "sentence,Accent,id,text\nraw,uk,a,clean\n") == [
        (2, {"sentence": "raw", "Accent": "uk", "id": "a", "text": "clean"})
    ]


@given(st.lists(st.text('ab ,;"\té', max_size=12), min_size=1, max_size=4), st.sampled_from(",;\t"))
def test_what_a_spreadsheet_writes_is_read_back(tmp_path_factory, texts, separator):
    saved = io.StringIO()
    csv.writer(saved, delimiter=separator).writerows([("id", "text"), *enumerate(texts)])
    rows = read(tmp_path_factory.getbasetemp(), saved.getvalue())
    assert [row["text"] for _, row in rows] == [text.strip() for text in texts]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,text\na,one, two\nb,x\nc,y,z\n", r"(?s)2 problems.*t.csv:2: more than 2 cells.*t.csv:4"),
        ('id,text\na,"open\nb,x\n', "t.csv:2: a quote is not closed"),
        ('id,text\na,"open\nb,x\nc,close"\n', "t.csv:2: a quote is not closed"),
        ("id,words\na,b\n", r"t.csv:1: no 'text' among the columns \(id, words\)"),
        ("id,text,Text\na,b,c\n", "two columns are named 'text'"),
        ("a,b\n", "no header"),
        ("id,text\na,é\n".encode("utf-16"), "not UTF-8"),
        ('{"id": "a", "text": ""}\n{"id": \x1b}\n3\n', r"(?s)t.csv:2: not valid JSON.*t.csv:3: expected an"),
        pytest.param('{"id": ' + "[" * 100_000, "too large or deep", id="deep"),
    ],
)
def test_bad_tables_name_the_cause(tmp_path, content, message):
    with pytest.raises(UserError, match=message):
        read(tmp_path, content)


def test_the_size_limit_holds_after_unzipping(tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "MAX_TEXT_MIB", 1)
    with pytest.raises(UserError, match="larger than 1 MiB"):
        read(tmp_path, gzip.compress(b"a" * 2_000_000), "t.csv.gz")
