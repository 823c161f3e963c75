"""What a file's name says of it."""

import re
from pathlib import PurePosixPath

PARQUET = (".parquet", ".pq")
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", *PARQUET)
# How Spark, Dask, DuckDB, Arrow and the warehouses name the parts of a table. Athena gives them no suffix.
PART = re.compile(
    r"((part[-._]|data_)\d.*|\d+(_part)?(_\d+)?|.*-\d{12}|[0-9a-f]{32}.*)(\.\w+)?\.(parquet|pq)"
    r"|\d{8}_\d{6}_\d{5}_[^.]+"
)
_SAVE = "save each table as CSV UTF-8 or Parquet"
# By suffix, what a file is and what to do with it.
UNREAD_FORMATS = {
    suffix: advice
    for suffixes, advice in {
        ".xlsx .xlsm .xlsb .xls": ("an Excel workbook", _SAVE),
        ".ods .numbers": ("a spreadsheet", _SAVE),
        ".sas7bdat .xpt": ("a SAS data set", _SAVE),
        ".dta": ("a Stata data set", _SAVE),
        ".sav .zsav": ("an SPSS data set", _SAVE),
        ".rds .rda .rdata": ("a file of R", _SAVE),
        ".feather .arrow .orc .avro .pkl": ("a binary table", _SAVE),
        ".accdb .mdb .dbf .sqlite .duckdb": ("a database", _SAVE),
        ".zip": ("one of several files, and an archive", "unpack it"),
        ".7z .rar .tar .tgz .bz2 .xz .zst": ("an archive", "unpack it"),
    }.items()
    for suffix in suffixes.split()
}


def split_name(name: str) -> tuple[str, str]:
    """`admissions` and `.csv` of hosp/ADMISSIONS.csv.gz."""
    plain = PurePosixPath(PurePosixPath(name).name.lower().removesuffix(".gz"))
    stem = plain.stem
    if plain.suffix in (*PARQUET, *UNREAD_FORMATS):  # whose writers name the source or the compression too
        stem = re.sub(r"(\.(csv|tsv|txt|gz|gzip|snappy|zstd))+$", "", stem)
    return stem, plain.suffix


def continues(stem: str, other: str, suffix: str) -> bool:
    """As `admissions_2.csv`, `admissions (1).csv`, `admissions-part2.csv` and `admissions.csv.1` do."""
    if re.fullmatch(rf"{re.escape(stem)}\.(csv|tsv|txt)", other):
        return bool(re.fullmatch(r"\.(part)?(\d+|a[a-z])", suffix))
    numbered = re.fullmatch(
        rf"{re.escape(stem)}([\W_]*+(part|chunk|batch|file|of|q|p)?[\W_]*+\d++)+\W*", other
    )
    return bool(numbered) and suffix in (*TABLE_SUFFIXES, *UNREAD_FORMATS)
