import pyarrow as pa
import pyarrow.parquet as pq

from benchloom.core.parquet import BATCH_ROWS, read_batches


def first_batch(path, column):
    pq.write_table(pa.table({"cell": column}), path, store_schema=False)
    return next(read_batches(path, path.name))


def test_small_rows_come_in_large_batches_and_a_repeated_picture_does_not(tmp_path):
    assert len(first_batch(tmp_path / "a.parquet", list(map(str, range(2000))))) > BATCH_ROWS
    repeated = pa.DictionaryArray.from_arrays([0] * 2000, [bytes(500_000)])
    assert first_batch(tmp_path / "b.parquet", repeated).nbytes <= 128 * 2**20
