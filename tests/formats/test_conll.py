import re
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, strategies as st

from flair_clinical import Document, Entity, InputError, read_documents, read_splits, write_documents
from flair_clinical.formats import ConllLayout, ConllOptions
from tests.samples import found, marked, places

NESTED = [("cáncer de colon", "Disease"), ("colon", "Body_Part")]


def read(tmp_path, content):
    (tmp_path / "a.conll").write_bytes(content.encode())
    return read_documents(tmp_path / "a.conll")


@pytest.mark.parametrize(
    "content",
    [
        "cáncer\tO\tB-Disease\nde\tO\tI-Disease\ncolon\tB-Body_Part\tI-Disease\n",
        "cáncer B-Disease O\r\nde I-Disease O\r\ncolon E-Disease S-Body_Part\r\n\r\n\r\n",
        "cáncer B-Disease\nde I-Disease\ncolon I-Disease B-Body_Part",
        "-DOCSTART- O\n\n# id = 1\ncáncer B-Disease\nde I-Disease\ncolon I-Disease|B-Body_Part\n \n",
        "1 cáncer B-Disease O\n2 de I-Disease O\n3 colon I-Disease B-Body_Part\n",
        "cáncer NOUN B-Disease O\nde ADP I-Disease O\ncolon NOUN I-Disease B-Body_Part\n",
        "cáncer B-Disease O\nde I-Disease O\ncolon L-Disease U-Body_Part\n",
        "cáncer B-Disease O\nde M-Disease O\ncolon E-Disease S-Body_Part\n",
        "cáncer NN B-NP B-Disease O\nde IN B-PP I-Disease O\ncolon NN B-NP I-Disease B-Body_Part\n",
        "cáncer B-Disease O B-NP\nde I-Disease O O\ncolon I-Disease B-Body_Part B-NP\n",
        "cáncer cáncer B-Disease O\nde l-dopa I-Disease O\ncolon colon I-Disease B-Body_Part\n",
        "#id=1\n# text = A O B - C\ncáncer B-Disease\nde I-Disease\ncolon I-Disease|B-Body_Part\n",
    ],
)
def test_layouts_read_alike(tmp_path, content):
    assert [found(document) for document in read(tmp_path, content)] == [NESTED]


@given(st.sets(st.tuples(st.integers(0, 5), st.integers(1, 4), st.sampled_from("AB")), max_size=6), st.booleans())
def test_levels_hold_every_overlap(spans, bioes):
    text = "a b c d e f g h i"
    entities = [
        Entity(2 * at, 2 * (at + size) - 1, text[2 * at : 2 * (at + size) - 1], name) for at, size, name in spans
    ]
    with tempfile.TemporaryDirectory() as folder:
        assert not write_documents([Document(text, entities)], Path(folder, "a.conll"), ConllOptions(bioes=bioes))
        assert places(read_documents(Path(folder, "a.conll"))[0]) == places(Document(text, entities))


@pytest.mark.parametrize("layout", ConllLayout)
@pytest.mark.parametrize("bioes", [False, True])
def test_round_trip(tmp_path, splits, layout, bioes):
    path = tmp_path / ("out" if layout is ConllLayout.FILES else "out.conll")
    assert not write_documents(splits["dev"], path, ConllOptions(layout, bioes))
    assert list(map(found, read_documents(path))) == list(map(found, splits["dev"]))


def test_what_a_column_for_each_type_cannot_hold_is_counted(tmp_path, caplog):
    document = marked("[Disease úlcera de [Disease diabetes]] y dolor de pie")
    document.entities.append(Entity(21, 33, "dolor de pie", "Finding", fragments=((21, 26), (30, 33))))
    losses = write_documents([document], tmp_path / "a.conll", ConllOptions(ConllLayout.TYPES))
    assert losses == {
        "discontinuous entities left out": 1,
        "entities left out because they overlap one of their own type": 1,
    }
    assert "discontinuous entities left out: 1" in caplog.text


def test_a_token_may_hold_a_space_before_a_tab(tmp_path):
    assert found(read(tmp_path, "vitamina B-12\tB-Drug\n")[0]) == [("vitamina B-12", "Drug")]


def test_chunks_alone_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"a\.conll, line 1: its tags are phrase chunks"):
        read(tmp_path, "usa VB B-VP\nlosartán NN B-NP\n")


@pytest.mark.parametrize("content", ["NP B-NP\n", "con O O\nasma B-Disease O\ny O O\nNP O B-NP\n"])
def test_an_entity_type_may_be_named_as_a_chunk_is(tmp_path, content):
    assert ("NP", "NP") in found(read(tmp_path, content)[0])


def test_commas_between_columns_are_refused(tmp_path):
    with pytest.raises(InputError, match="separated by commas"):
        read(tmp_path, "No,O\nHTA,B-Disease\n")


def test_a_bad_tag_names_its_line(tmp_path):
    with pytest.raises(InputError, match=r"a\.conll, line 4: expected a token"):
        read(tmp_path, "tos B-Finding\n\nsin O\nasma Disease\n")


@pytest.mark.parametrize("name", ["a.conll", "a.txt", "a.tsv"])
@pytest.mark.parametrize(
    ("tags", "entity_type"),
    [
        ("B-Finding,I-Finding,O,B-Finding", "Finding"),
        ("Finding,Finding,O,Finding", "Finding"),
        ("B,I,O,B", "Entity"),
        ("B,L,O,U", "Entity"),
        ("B-Signo o síntoma,I-Signo o síntoma,O,B-Signo o síntoma", "Signo o síntoma"),
        ("Clinical Finding,Clinical Finding,O,Clinical Finding", "Clinical Finding"),
    ],
)
@pytest.mark.parametrize("line", ["{}\t{}", "{} {}", "{}\tNN\t{}", "{} NN B-NP {}"])
def test_tags_as_they_are_met(tmp_path, name, tags, entity_type, line):
    rows = zip(["con", "tos", "seca", "y", "fiebre", "."], ["O", *tags.split(","), "O"], strict=True)
    (tmp_path / name).write_text("".join(line.format(*row) + "\r\n" for row in rows), encoding="utf-8")
    assert list(map(found, read_documents(tmp_path / name))) == [[("tos seca", entity_type), ("fiebre", entity_type)]]


def test_bare_labels_in_a_column_for_each_level(tmp_path):
    content = "con O O\nun O O\ngran O O\ncáncer Disease O\nde Disease O\ncolon Disease Body_Part\n"
    assert found(read(tmp_path, content)[0]) == NESTED


@pytest.mark.parametrize("blank", ["\t", " \t", "\xa0\t", " ", "  "])
@pytest.mark.parametrize(("first", "tag", "entity"), [("B-X", "I-X", "tos seca"), ("O", "B-X", "seca")])
def test_a_blank_token_is_passed_over_and_counted(tmp_path, caplog, blank, first, tag, entity):
    (document,) = read(tmp_path, f"tos\t{first}\n{blank}{tag}\nseca\tI-X\n\n{blank}O\n")
    assert (document.text, found(document)) == ("tos seca", [(entity, "X")])
    assert "blank tokens passed over: 2" in caplog.text


def test_a_header_is_no_token_but_a_first_entity_is(tmp_path):
    (tmp_path / "a.tsv").write_text("text\tlabel\nusa\tO\nlosartán\tB-Drug\n", encoding="utf-8")
    assert read_documents(tmp_path / "a.tsv")[0].text == "usa losartán"
    assert found(read(tmp_path, "asma Entity\nleve O\n")[0]) == [("asma", "Entity")]


WEBANNO = "#FORMAT=WebAnno TSV 3.3\n#T_SP=webanno.custom.Span|value\n\n\n#Text=asma\n1-1\t0-4\tasma\tDisease\t\n"
CONLL_U = "# text = asma\n1\tasma\tasma\tNOUN\t_\tGender=Fem\t0\troot\t_\t_\n"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        *((name, WEBANNO, "WebAnno TSV") for name in ("a.tsv", "a.conll")),
        *((name, CONLL_U, "CoNLL-U") for name in ("a.conllu", "a.conll", "a.txt", "a.tsv")),
    ],
)
def test_related_formats_are_named_with_what_to_export(tmp_path, name, content, cause):
    (tmp_path / name).write_text(content)
    for path in (tmp_path, tmp_path / name):
        with pytest.raises(InputError, match=f"{name}: is {cause}.*export as CoNLL 2002"):
            read_documents(path)


def test_one_odd_file_does_not_make_notes_a_corpus(tmp_path):
    for name, content in {"a": "asma", "b": "gota", "c": "con O\ntos B-Finding\n"}.items():
        (tmp_path / f"{name}.txt").write_text(content)
    assert [document.id for document in read_documents(tmp_path, annotations=False)] == ["a", "b", "c"]


def test_files_of_one_split_must_hold_the_same_sentences(tmp_path):
    (tmp_path / "Disease_train.conll").write_text("asma B-Disease\n")
    (tmp_path / "Body_Part_train.conll").write_text("pie B-Body_Part\n")
    with pytest.raises(InputError, match="line 1: the sentence differs"):
        read_splits(tmp_path)


def test_a_type_without_a_file_in_a_split_was_not_looked_for_there(tmp_path):
    tags = {"Disease_train": "B-Disease", "drug_train": "B-Drug", "Disease_dev": "B-Disease"}
    for name, tag in (tags | {"Disease_test": "B-Disease", "drug_test": "O", "Sign_test": "O"}).items():
        (tmp_path / f"{name}.conll").write_text(f"asma {tag}\n")
    assert {name: documents[0].annotated_types for name, documents in read_splits(tmp_path).items()} == {
        "train": ("Disease", "Drug"),
        "dev": ("Disease",),
        "test": ("Disease", "Drug", "Sign"),
    }


def test_a_file_that_is_not_named_after_its_only_type_covers_every_type(tmp_path):
    assert read(tmp_path, "asma B-Disease\n")[0].annotated_types is None


def test_the_real_partition_has_the_papers_sizes(waiting_list):
    splits = read_splits(waiting_list / "conll")
    assert {name: len(documents) for name, documents in splits.items()} == {"train": 8014, "dev": 890, "test": 990}
    assert sum(len(document.entities) for document in splits["test"]) == 4289


@pytest.mark.parametrize("spelling", [r"\1_\2", r"\2-\1", r"\2_\1"])
@pytest.mark.parametrize(
    "content",
    [
        "sin O O\ncáncer B-Disease O\nde I-Disease O\ncolon I-Disease B-Body_Part\n",
        "sin O\ncáncer B-Disease\nde I-Disease\ncolon E-Disease|S-Body_Part\n",
        "cáncer NOUN B-Disease\nde ADP I-Disease\ncolon NOUN I-Disease|B-Body_Part\n",
    ],
)
def test_other_spellings_of_a_prefix(tmp_path, spelling, content):
    (document,) = read(tmp_path, re.sub(r"([BIES])-(\w+)", spelling, content))
    assert found(document) == NESTED


def test_a_bare_label_may_look_like_another_spelling(tmp_path):
    (document,) = read(tmp_path, "linfocito B_Cell\ny O\nVHB Hepatitis-B\n")
    assert found(document) == [("linfocito", "B_Cell"), ("VHB", "Hepatitis-B")]
