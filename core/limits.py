"""Input past these sizes is refused. Each is listed in docs/faults.md."""

MEBIBYTE = 2**20

RECIPE_BYTES = MEBIBYTE
RECIPE_VALUES = 100_000
# In characters, with every alias written out.
RECIPE_EXPANDED = 16 * MEBIBYTE
JSON_DOCUMENT_BYTES = 2048 * MEBIBYTE
LINE_CHARACTERS = 256 * MEBIBYTE
COLUMNS = 16_384
WORKBOOK_BYTES = 512 * MEBIBYTE
WORKBOOK_CELLS = 20_000_000
TEXT_CHARACTERS = 1_000_000
NESTING = 64
CHOICES = 26
PICTURE_BYTES = 128 * MEBIBYTE
PICTURE_PIXELS = 80_000_000
# Decoded to get from a video's key frame to a frame that is taken.
VIDEO_PIXELS = 20_000_000_000
# An archive, a Parquet file or a workbook's text may unpack to the larger of these.
ARCHIVE_BYTES = 1024 * MEBIBYTE
ARCHIVE_EXPANSION = 100
# What a member or a row counts for besides its content, so that millions of empty ones count too.
ENTRY_BYTES = 512


def unpacked_bytes(packed: int) -> int:
    return max(ARCHIVE_BYTES, ARCHIVE_EXPANSION * packed)
