"""A reader who has every number of several reports, and looks for a sum that gives a hidden count in each."""

import csv
import json
import re
from collections import Counter
from html import unescape
from itertools import product
from xml.etree import ElementTree

import numpy as np
import pandas as pd

WHOLE = re.compile(r"(?<![\w.,:/+-])\d+(?:,\d{3})*(?![\w%]|[.,:/-]\w)")


def numbers(out, printed):
    """By place: each whole number in `out` and in `printed`, and each rate times its row's largest count."""
    found = list(_in_text("terminal", printed))
    for path in sorted(path for path in out.rglob("*") if path.is_file()):
        read = {".csv": _in_table, ".svg": _in_figure, ".html": _in_page, ".json": _in_json}
        found += read.get(path.suffix, _in_text)(path.name, path.read_text())
    seen = Counter()
    return {f"{place} #{seen.update([place]) or seen[place]}": number for place, number in found}


def _in_text(name, text):
    for line in text.splitlines():
        for number in WHOLE.finditer(line):
            before = re.findall(r"[A-Za-z_]+", re.sub("about|fewer than|< ", "", line[: number.start()]))
            if not line[: number.start()].endswith(("fewer than ", "< ")):
                yield f"{name}: {' '.join(before[-4:])}", int(number[0].replace(",", ""))


def _in_table(name, text):
    for row in csv.DictReader(text.splitlines()):
        about = " ".join(cell for cell in row.values() if re.search("[a-df-z]", cell))
        counts = {column: int(cell) for column, cell in row.items() if cell.isdigit()}
        yield from ((f"{name}: {about}: {column}", count) for column, count in counts.items())
        for column, cell in row.items():
            if counts and re.fullmatch(r"0\.\d+|1\.0", cell):
                times = float(cell) * max(counts.values())
                if abs(times - round(times)) < 1e-9:
                    yield f"{name}: {about}: {column} times its count", round(times)


def _in_figure(name, text):
    figure = ElementTree.fromstring(text)
    for axis in [part for part in figure.iter() if part.get("id", "").startswith("matplotlib.axis")]:
        axis.clear()
    return _in_text(name, "\n".join(part.text or "" for part in figure.iterfind(".//{*}text")))


def _in_page(name, text):
    """Its tables and figures are files too."""
    text = re.sub(r"(?s)<(style|table)>.*?</\1>|<[^>]*>", "", text)
    return _in_text(name, unescape(text))


def _in_json(name, text):
    found = json.loads(text)
    if "stages" in found:  # whose counts of tasks depend on what the store had before
        del found["stages"]
    return _in_text(name, json.dumps(found, indent=1))


def small_ones(reports):
    """The places that depend on the hospital, and hold 1 to 10 in some."""
    table = _varying(reports)
    return table.index[table.isin(range(1, 11)).any(axis=1)].tolist()


def formulas(reports, secrets):
    """For each secret, a sum or difference of up to four places that equals it in every report."""
    table = _varying(reports).drop_duplicates()
    terms = [("", np.zeros(len(reports), int))] + [
        (f" {sign} [{place}]", int(f"{sign}1") * row)
        for (place, row), sign in product(zip(table.index, table.to_numpy(), strict=True), "+-")
    ]
    # A random combination of the reports stands for them all.
    weights = np.random.default_rng(0).integers(1, 2**40, len(reports))
    values = np.array([row @ weights for _, row in terms])
    pairs, found = np.add.outer(values, values).ravel(), {}
    for name, secret in secrets.items():
        _, first, second = np.intersect1d(pairs, np.array(secret) @ weights - pairs, return_indices=True)
        if len(first):
            found[name] = "".join(
                terms[at][0] for pair in (first[0], second[0]) for at in divmod(pair, len(terms))
            )
    return found


def _varying(reports):
    table = pd.DataFrame(reports).T
    return table[table.nunique(axis=1, dropna=False) > 1].fillna(0).astype("int64")
