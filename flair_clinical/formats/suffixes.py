"""The extensions of tables, apart from their readers, which are slow to import."""

DELIMITED = (".csv", ".tsv")
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
TABLES = (*DELIMITED, *WORKBOOKS, ".parquet")
WRITTEN_TABLES = (*DELIMITED, ".xlsx", ".parquet")
