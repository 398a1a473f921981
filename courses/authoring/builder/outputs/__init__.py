"""The output of a source as R prints it, with a ready exercise for each number."""
