"""What we write is held to the rules of BRAT's own parser, and to Windows's."""

import ntpath
import re
import tempfile
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, strategies as st

from flair_clinical import Document, Entity, Relation, read_documents, write_documents
from flair_clinical.formats import ConllLayout, ConllOptions
from flair_clinical.runtime.errors import Losses
from flair_clinical.tokenization import Tokenizer, annotated_windows
from tests.samples import annotated_documents, found, marked

CASES = Path(__file__).parent / "cases"
NAME = "[a-zA-Z0-9_-]+"
LINES = (
    rf"T\d+\t({NAME}) \d+ \d+(?:;\d+ \d+)*\t.*",
    rf"A\d+\t({NAME}) T\d+(?: ({NAME}))?",
    rf"R\d+\t({NAME}) ({NAME}):T\d+ ({NAME}):T\d+\t",
    r"#\d+\t(?:AnnotatorNotes|Discontinuous) T\d+\t.*",
)
LOOKALIKES = ["发热", "咳嗽", "Fármaco", "Farmaco", "F_rmaco", "Body Part", "Body_Part", "Body  Part", "症状:头晕"]
names = st.lists(
    st.sampled_from([*LOOKALIKES, *"|<>!#,-% \t\n\xa0", "%41", "[labels]"]) | st.characters(exclude_characters="="),
    min_size=1,
    max_size=3,
).map("".join)


def assert_brat_accepts(folder):
    declared = set(re.findall(NAME, (folder / "annotation.conf").read_text(encoding="ascii")))
    for path in folder.rglob("*.ann"):
        text = path.with_suffix(".txt").read_bytes().decode("utf-8-sig")
        for line in path.read_bytes().decode().splitlines():
            (match,) = filter(None, (re.fullmatch(pattern, line) for pattern in LINES))
            assert set(filter(None, match.groups())) <= declared
            if line.startswith("T"):
                _, place, quoted = line.split("\t", 2)
                fragments = [(int(start), int(end)) for start, end in re.findall(r"[ ;](\d+) (\d+)", place)]
                edges = [edge for fragment in fragments for edge in fragment]
                assert edges == sorted(edges) and quoted == " ".join(text[start:end] for start, end in fragments)
    if (folder / "visual.conf").exists():
        labels, drawing = (folder / "visual.conf").read_bytes().decode().split("\n\n")
        heading, *lines = labels.splitlines()
        assert heading == "[labels]" and drawing.startswith("[drawing]\n")
        assert all(re.fullmatch(rf"{NAME} \| [^|\t!][^|\t]*", line) and not re.search("<.*>", line) for line in lines)


def without_ids(document):
    return [replace(item, id=None) for item in (*document.entities, *document.relations)]


def of_types(*types, document_id="a"):
    return Document("tos", [Entity(0, 3, "tos", name) for name in types], id=document_id)


@given(annotated_documents())
def test_brat_accepts_any_text(document):
    with tempfile.TemporaryDirectory() as folder:
        write_documents([document], Path(folder, "out"))
        assert_brat_accepts(Path(folder, "out"))


@given(st.lists(names, min_size=7, max_size=7, unique=True))
def test_brat_accepts_any_name_and_it_is_read_back(drawn):
    kind, subtype, flag, attribute, value, head, tail = drawn
    entity = Entity(0, 3, "tos", kind, attributes=(flag, f"{attribute}={value}"))
    document = Document("tos", [entity, Entity(0, 1, "t", kind, subtype=subtype)], [Relation(flag, 0, 1, (head, tail))])
    with tempfile.TemporaryDirectory() as folder:
        assert not write_documents([replace(document, id="a")], Path(folder, "out"))
        assert_brat_accepts(Path(folder, "out"))
        (read,) = read_documents(Path(folder, "out"))
    assert without_ids(read) == [entity, Entity(0, 1, "t", subtype), *document.relations]


def test_an_entity_over_a_line_break_is_fragments_in_brat_and_whole_in_training(tmp_path):
    (document,) = read_documents(CASES / "entity-over-a-line-break.jsonl")
    assert not write_documents([document], tmp_path / "out")
    assert (tmp_path / "out/1.ann").read_text(encoding="utf-8") == "T1\tDisease 13 22;23 28\tcáncer de colon\n"
    (read,) = read_documents(tmp_path / "out")
    assert without_ids(read) == document.entities
    assert [len(window.spans) for window in annotated_windows(read, Tokenizer(), Losses())] == [1]


@pytest.mark.parametrize("markup", ["[X a{}b]", "[X {}a]", "[X a{}]b"])
@pytest.mark.parametrize("space", ["\r\n", "\r", " \n\n ", "\n \n", "\x85", "\u2028", "\f", "\t", "\xa0", "\u3000"])
def test_any_white_space_in_an_entity(tmp_path, markup, space):
    document = marked(markup.format(space), "a")
    assert not write_documents([document], tmp_path / "out")
    assert_brat_accepts(tmp_path / "out")
    assert without_ids(read_documents(tmp_path / "out")[0]) == document.entities


def test_a_note_is_written_on_one_line_and_an_id_has_a_number(tmp_path):
    entity = Entity(0, 3, "tos", "X", notes=("uno\ndos",), id="Tos")
    assert write_documents([Document("tos", [entity], id="a")], tmp_path / "out").total() == 1
    assert_brat_accepts(tmp_path / "out")
    assert read_documents(tmp_path / "out")[0].entities == [replace(entity, notes=("uno dos",), id="T1")]


@pytest.mark.parametrize("part", [".", "train", "train/a.ann"])
def test_discontinuous_and_continuous_entities_over_one_line_break_stay_apart(tmp_path, part):
    whole = Entity(0, 4, "a\r\nb", "X")
    entities = [whole, *(replace(whole, fragments=((0, end), (3, 4))) for end in (1, 2))]
    assert not write_documents([Document("a\r\nb", entities, id="train/a")], tmp_path / "out")
    assert_brat_accepts(tmp_path / "out")
    (read,) = read_documents(tmp_path / "out" / part)
    assert without_ids(read) == entities and not read.other_annotations


def test_fragments_in_other_folders_stay_as_they_are(tmp_path):
    for name, content in {"annotation.conf": "[entities]\nX", "a.txt": "a\nb", "a.ann": "T1\tX 0 1;2 3\ta b"}.items():
        (tmp_path / name).write_bytes(content.encode())
    assert read_documents(tmp_path)[0].entities[0].fragments == ((0, 1), (2, 3))


@pytest.mark.parametrize("part", [".", "train", "train/dental", "train/dental/a.ann", "train/dental/a.txt"])
def test_names_are_read_back_from_any_part_of_the_folder(tmp_path, monkeypatch, part):
    write_documents([of_types(*LOOKALIKES, document_id="train/dental/a")], tmp_path / "out")
    path = tmp_path / "out" / part
    monkeypatch.chdir(path.parent)
    assert [entity.type for entity in read_documents(path.name)[0].entities] == LOOKALIKES


def test_a_name_is_the_same_in_every_folder_and_release(tmp_path):
    write_documents([of_types("Fármaco", "发热", "Disease")], tmp_path / "out")
    labels = (tmp_path / "out/visual.conf").read_text(encoding="utf-8").split("\n\n")[0]
    assert labels.splitlines() == ["[labels]", "Farmaco_b3f399d5 | Fármaco", "name_85385f4a | 发热"]


def test_display_labels_rename_nothing_and_names_from_earlier_releases_stay(tmp_path):
    types = ["Disease", "Farmaco", "Body_Part", "发热", "Code_0123abcd"]
    labels = "[labels]\nDisease | Enfermedad | Enf\nFarmaco | Fármaco\nBody_Part | Body Part\nCode_0123abcd | 5%ff\n"
    lines = "".join(f"T{number}\t{name} 0 7\ttos fea\n" for number, name in enumerate(types))
    for name, content in {"visual.conf": labels, "a.txt": "tos\nfea", "a.ann": lines}.items():
        (tmp_path / name).write_bytes(content.encode())
    assert found(read_documents(tmp_path)[0]) == [("tos\nfea", name) for name in types]


def assert_windows_accepts(folder):
    paths = [path.relative_to(folder) for path in folder.rglob("*")]
    assert [path for path in paths if ntpath.isreserved(path.name)] == []


path_parts = st.sampled_from(["CON", "nul", "_nul", "COM1", "lpt²", "aux.x", "CONIN$", "a", ".", " ", "/", ":"])


@given(st.lists(st.lists(path_parts, max_size=4).map("".join), min_size=1, max_size=5))
def test_windows_accepts_any_id(ids):
    with tempfile.TemporaryDirectory() as folder:
        write_documents([Document("tos", id=name) for name in ids], Path(folder, "out"))
        assert_windows_accepts(Path(folder, "out"))
        assert len(read_documents(Path(folder, "out"))) == len(ids)


@pytest.mark.parametrize("document_id", ["a", "train/a"])
def test_windows_accepts_a_conll_folder_for_any_type(tmp_path, document_id):
    types = ["AUX", "CON", "Con", "a.b", "a_b"]
    document = replace(of_types(*types, document_id=document_id), tokens=[(0, 3)])
    write_documents([document], tmp_path / "out", ConllOptions(ConllLayout.FILES))
    assert_windows_accepts(tmp_path / "out")
    assert len({path.name.lower() for path in (tmp_path / "out").iterdir()}) == len(types)
    assert found(read_documents(tmp_path / "out")[0]) == found(document)
    assert read_documents(tmp_path / "out/_AUX")[0].annotated_types == ("AUX",)
