"""What a file may not exceed. Each is far above any real export."""

CELL_CHARACTERS = 131_072  # the csv module's own limit
LINE_BYTES = 2 * 2**20
COLUMNS = 2_000
TITLE_ROWS = 50
JSON_DEPTH = 64
JSON_BYTES = 256 * 2**20
SHEET_CELLS = 60_000_000
SHEET_CELLS_PER_FILLED = 20
SHEET_CELLS_ALWAYS_ALLOWED = 2_000_000

# Real exports shrink about tenfold.
UNPACKED_RATIO = 200
UNPACKED_BYTES_ALWAYS_ALLOWED = 64 * 2**20
