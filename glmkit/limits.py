"""Resource limits on a formula. Each is checked before the computation that it bounds."""

MAX_FORMULA_LENGTH = 2000
MAX_NESTING = 25
MAX_TREE_DEPTH = 150
MAX_TERMS = 255
MAX_PRODUCTS = 2500  # per operator, before deduplication
MAX_POWER = 20
MAX_COLUMNS = 500
MAX_CELLS = 50_000_000
MAX_SEQUENCE_LENGTH = 1000
