"""Rows of a Parquet file, a few at a time."""

from collections.abc import Iterator
from typing import IO

import pyarrow  # type: ignore[import-untyped]
import pyarrow.parquet  # type: ignore[import-untyped]

from terminal_universe.trajectories.rows import Fault, Row, too_large, unexpected

BATCH_ROWS = 16
BUFFER_BYTES = 2**20


def read(file: IO[bytes], place: str, limit: int) -> Iterator[Row | Fault]:
    number = 0
    try:
        # With a buffer and no reading ahead, a row group of any size is read page by page.
        table = pyarrow.parquet.ParquetFile(file, buffer_size=BUFFER_BYTES, pre_buffer=False)
        for batch in table.iter_batches(BATCH_ROWS, use_threads=False):
            for at in range(batch.num_rows):
                number, row = number + 1, batch.slice(at, 1)
                if row.nbytes > limit:
                    yield too_large(f"{place}#{number}", limit)
                    continue
                try:
                    yield Row(f"{place}#{number}", value=row.to_pylist()[0])
                except Exception as error:  # such as text that is not UTF-8, or a date past the year 9999
                    yield unexpected(f"{place}#{number}", error)
    except pyarrow.ArrowException as error:
        yield Fault(f"{place}#{number + 1}" if number else place, "Unreadable", f"the Parquet is damaged: {error}")
