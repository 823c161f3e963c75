"""Tables that their publisher revises under one name, so that no hash can tell a sound one."""

from pathlib import Path
from tempfile import TemporaryDirectory

from trialvec.io.delimited import read_table
from trialvec.io.files import File
from trialvec.runtime.errors import UserError
from trialvec.study.downloads import AnyEdition


def fault_of(name: str, content: bytes, expected: AnyEdition) -> str | None:
    """Why this is no edition of the table. It is read as later stages will read it."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "table")
        path.write_bytes(content)
        try:
            table = read_table(File(name, lambda: path), expected.columns)
        except UserError as error:
            return str(error).partition(";")[0]
    codes, categories = (table[column].str.strip("' ") for column in expected.columns[:2])
    category_of = dict(zip(codes, categories, strict=True))
    if len(category_of) < expected.fewest_codes:
        return f"it has {len(category_of):,} codes, and a whole one has at least {expected.fewest_codes:,}"
    for code, category in expected.samples.items():
        if category_of.get(code) != category:
            return f"it does not put the code {code} in category {category}"
    return None
