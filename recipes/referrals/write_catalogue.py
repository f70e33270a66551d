"""Write the shipped ICD-10 catalogue from the one that Chile's Ministry of Health publishes, mending its slips."""

import gzip
from pathlib import Path

import polars as pl
import typer

# M79.7 bears M79.6's title, and the other categories have no row of their own.
MENDED = {
    "M79.7": "Fibromialgia",
    "I84": "Hemorroides",
    "U08": "Historia personal de COVID-19",
    "U09": "Condición post COVID-19",
    "U10": "Síndrome inflamatorio multisistémico asociado a COVID-19",
    "U12": "Vacuna contra COVID-19 que causa efecto adverso en uso terapéutico",
}


def main(data: Path, output: Path) -> None:
    rows = pl.read_csv(data / "coding/deis-cie10.csv").filter(~pl.col("code").str.contains("/"))
    titles = {code: " ".join(title.split()) for code, title in rows.select("code", "title").rows()} | MENDED
    table = pl.DataFrame(sorted(titles.items()), ["code", "title"], orient="row")
    output.write_bytes(gzip.compress(table.write_csv().encode(), mtime=0))


if __name__ == "__main__":
    typer.run(main)
