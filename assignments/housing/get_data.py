"""Put the housing table in this assignment's data folder, from scikit-learn or from a CSV.

The data is California Housing: R. K. Pace and R. Barry, "Sparse spatial autoregressions",
Statistics and Probability Letters 33 (1997), 291-297.
"""

import argparse
import math
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from grader.model import GraderError, write_whole
from grader.rosters import read_table

COLUMNS = ["MedInc", "HouseAge", "AveRooms", "AveBedrms", "MedHouseVal"]
ROWS = 16_640
LECTURE_WEIGHTS = [0.48761, 0.01171, -0.18809, 0.78255]
TARGET = Path(__file__).resolve().parent / "data" / "california_housing.csv"


def fetch() -> pd.DataFrame:
    try:
        from sklearn.datasets import fetch_california_housing

        return fetch_california_housing(as_frame=True).frame[COLUMNS].head(ROWS)
    except ImportError:
        raise GraderError("scikit-learn is not installed. Install it, or name a CSV.") from None
    except OSError as error:
        raise GraderError(f"The download failed: {error}. Try again, or name a CSV.") from None


def read(path: Path) -> pd.DataFrame:
    table = read_table(path, headings=COLUMNS)
    positions = {name: table.column(name) for name in COLUMNS}
    if missing := [name for name, position in positions.items() if position is None]:
        raise GraderError(
            f"{path} has no column {', '.join(missing)}. It needs scikit-learn's headings: "
            f"{', '.join(COLUMNS)}."
        )
    if len(table.rows) < ROWS:
        raise GraderError(f"{path} has {len(table.rows):,} rows, but {ROWS:,} are needed.")
    frame = pd.DataFrame()
    for name, position in positions.items():
        cells = table.cells(position)[:ROWS]
        frame[name] = [number(cell) for cell in cells]
        if (unread := np.flatnonzero(~np.isfinite(frame[name]))).size:
            raise GraderError(
                f"{table.where(unread[0])}: {name} is {cells[unread[0]]!r}, which is not a "
                "plain number. Correct it, or export the file again."
            )
    return frame


def number(cell: str) -> float:
    # No value in these columns reaches a thousand, so a comma can only be the decimal mark.
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return math.nan


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("csv", nargs="?", type=Path, help="default: download with scikit-learn")
    source = parser.parse_args().csv
    try:
        frame = read(source) if source else fetch()
        write_whole(TARGET, frame.to_csv(index=False, lineterminator="\n"))
    except (GraderError, OSError) as error:
        print(f"get_data.py: {error}", file=sys.stderr)
        return 2
    weights = np.linalg.lstsq(frame[COLUMNS[:-1]], frame[COLUMNS[-1]])[0]
    print(f"Wrote {len(frame):,} rows to {TARGET}.")
    print("Weights on the whole table:", ", ".join(f"{weight:.5f}" for weight in weights))
    if not np.allclose(weights, LECTURE_WEIGHTS, rtol=0, atol=1e-5):
        print(
            f"Warning: the lecture's are {', '.join(map(str, LECTURE_WEIGHTS))}. "
            "Were the rows reordered, rounded or rescaled?",
            file=sys.stderr,
        )
    return 0


if __name__ == "__main__":
    sys.exit(main())
