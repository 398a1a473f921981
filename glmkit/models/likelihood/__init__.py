"""What the model types that are fitted by Newton's method share."""
