"""Time `code` or `report` on a sheet of a million short diagnoses and 20,000 distinct long referrals. Run it alone.

The sheet is made in OUTPUT once. Memory is the peak of the sum over the command's processes. On Linux, the libraries
that they share count once.
"""

import random
import subprocess
import sys
import time
from contextlib import suppress
from datetime import date, timedelta
from pathlib import Path

import polars as pl
import psutil
import typer

import flair_clinical as fc


def main(
    data: Path,
    output: Path,
    command: str = "code",
    suffix: str = ".csv",
    sentences: int = 3,
    model: str = "es-referrals",
) -> None:
    sheet = output / f"sheet-{sentences}{suffix}"
    if not sheet.exists():
        write_sheet(data / "waiting-list", sheet, sentences)
    options = ["-o", output / ("report.html" if command == "report" else f"coded{suffix}"), "--model", model]
    started, peak = time.perf_counter(), 0
    process = psutil.Popen([sys.executable, "-m", "flair_clinical", command, sheet, *options])
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, sum(map(memory_of, [process, *process.children(recursive=True)])))
        time.sleep(0.5)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    print(f"{sheet.name}: {time.perf_counter() - started:.1f} s, {peak / 1e9:.2f} GB")


def memory_of(process: psutil.Process) -> int:
    memory = process.memory_full_info()
    return getattr(memory, "pss", memory.rss)


def write_sheet(corpus: Path, path: Path, sentences: int) -> None:
    draw = random.Random(1)
    short = pl.read_csv(corpus / "short-diagnoses.csv").rows()
    train = [document.text for document in fc.read_splits(corpus / "conll")["train"]]
    long: dict[str, str] = {}
    while len(long) < 20_000:
        long[" ".join(draw.sample(train, sentences))] = draw.choice(short)[1]
    print(f"A long referral has {sum(map(len, long)) / len(long):.0f} characters on average.")
    rows = [*draw.choices(short, k=1_000_000), *long.items()]
    draw.shuffle(rows)
    days = [f"{date(2017, 1, 1) + timedelta(day):%d-%m-%y}" for day in range(365)]
    frame = pl.DataFrame(rows, ["SOSPECHA_DIAG", "PRESTA_EST"], orient="row").with_columns(
        SIGTE_ID=pl.int_range(pl.len()).cast(pl.String).str.zfill(7),
        F_ENTRADA=pl.Series(draw.choices(days, k=len(rows))),
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    {".csv": frame.write_csv, ".xlsx": frame.write_excel, ".parquet": frame.write_parquet}[path.suffix](path)


if __name__ == "__main__":
    typer.run(main)
