import shutil
import sys

import polars as pl
import pytest

from flair_clinical import InputError, tag_spark, tag_table


@pytest.mark.skipif(not shutil.which("java"), reason="needs Java")
def test_spark_gives_what_one_machine_does(model_folder, splits, monkeypatch, tmp_path):
    sql = pytest.importorskip("pyspark.sql")
    monkeypatch.setenv("PYSPARK_PYTHON", sys.executable)
    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    monkeypatch.chdir(tmp_path)
    rows = [(f"{n:03}", "x", "y", n, document.text if n else None) for n, document in enumerate(splits["test"])]
    names = ["SIGTE_ID", "RUN", "NOMBRES", "edad.años", "sospecha_diag"]
    with sql.SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false").getOrCreate() as spark:
        # A join leaves two columns of one name.
        frame = spark.createDataFrame(rows, names).toDF(*(name.replace("NOMBRES", "RUN") for name in names))
        found = tag_spark(frame.repartition(3), model_folder, keep=["edad.años"]).toArrow()
        with pytest.raises(InputError, match="could be meant"):
            tag_spark(frame.toDF("id", "text", "a", "b", "text"), model_folder)
    expected = tag_table(pl.DataFrame(rows, names, orient="row"), model_folder, keep=["edad.años"]).drop("row", "score")
    assert len(expected) > 40
    assert pl.DataFrame(found).drop("score").sort("id", "entity").equals(expected)
