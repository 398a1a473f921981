"""Plain values and errors that every layer of `grading` shares."""
