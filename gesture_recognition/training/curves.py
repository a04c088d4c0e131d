"""Learning curves, kept in the model's folder."""

import csv
import io

from .loop import Curves


def curve_files(curves: dict[str, Curves]) -> dict[str, bytes]:
    """One CSV for each network, with a row an epoch."""
    files = {}
    for network, rows in curves.items():
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(["epoch", *rows[0]])
        for epoch, row in enumerate(rows, start=1):
            writer.writerow([epoch, *(f"{value:.4g}" for value in row.values())])
        files[f"{network}_curves.csv"] = text.getvalue().encode()
    return files
