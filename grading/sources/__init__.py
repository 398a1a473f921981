"""What a quantity is computed from, and the tables of each variant."""
