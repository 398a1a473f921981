"""One module per check type. Each builds its key and grades a value against it."""
