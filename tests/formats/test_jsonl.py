import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, strategies as st

from flair_clinical import Document, InputError, read_documents, write_documents
from tests.samples import annotated_documents


@given(st.lists(annotated_documents(), min_size=1, max_size=3))
def test_round_trip_with_one_line_for_each_document(documents):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "a.jsonl")
        write_documents(documents, path)
        assert read_documents(path) == documents
        assert len(path.read_text(encoding="utf-8").splitlines()) == len(documents)


def test_only_text_is_needed(tmp_path):
    (tmp_path / "a.JSONL").write_text('{"Text": "No HTA"}\n\n{"id": 7, "text": null}\n')
    assert read_documents(tmp_path / "a.JSONL") == [Document("No HTA", id="1"), Document("", id=7)]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{oops", "not JSON"),
        ("[]", "expected a JSON object"),
        ('{"texto": "a"}', 'no "text" key'),
        ('{"text": 5}', '"text" must be str'),
        ('{"text": "a", "entities": [{"start": 0, "end": 9, "type": "X"}]}', "does not lie within"),
        ('{"text": "a", "relations": [{"type": "Has", "head": 0, "tail": 1}]}', "a relation links"),
    ],
)
def test_errors_name_the_line_and_the_cause(tmp_path, line, cause):
    (tmp_path / "a.jsonl").write_text(json.dumps({"text": "bien"}) + "\n" + line)
    with pytest.raises(InputError, match=f"a.jsonl, line 2.*{cause}"):
        read_documents(tmp_path / "a.jsonl")


def test_a_failed_write_leaves_the_earlier_file(tmp_path):
    def failing():
        yield Document("nuevo")
        raise OSError("disk full")

    (tmp_path / "a.jsonl").write_text("earlier")
    with pytest.raises(OSError, match="disk full"):
        write_documents(failing(), tmp_path / "a.jsonl")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a.jsonl", "earlier")]
