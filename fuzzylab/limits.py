"""Sizes past which input is refused. Each is well above real use."""

MODEL_FILE_BYTES = 64 * 2**20
DATA_FILE_BYTES = 2**30
UNPACKED_BYTES = 2 * 2**30
PROJECT_MEMBERS = 100_000
RULES = 200_000
VARIABLES = 1_000
RESOLUTION = 100_001
TABLE_ROWS = 20_000_000
TABLE_COLUMNS = 5_000
TABLE_CELLS = 200_000_000
SHEET_CELLS = 50_000_000
FORMULA_DEPTH = 50
FORMULA_LENGTH = 10_000
EPOCHS = 1_000_000
TRAINED_RULES = 20_000
# The side of the largest matrix that training factorises: the lesser of rows and parameters.
TRAINED_UNKNOWNS = 4_000
