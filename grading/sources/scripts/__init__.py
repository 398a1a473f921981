"""The `script` source: an author's R or Python, run in the sandbox while a course is built."""
