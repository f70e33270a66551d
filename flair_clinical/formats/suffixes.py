"""Extensions, apart from their readers: those of tables are slow to import."""

JSON_LINES = (".jsonl", ".ndjson")
DELIMITED = (".csv", ".tsv")
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
TABLES = (*DELIMITED, *WORKBOOKS, ".parquet")
WRITTEN_TABLES = (*DELIMITED, ".xlsx", ".parquet")
