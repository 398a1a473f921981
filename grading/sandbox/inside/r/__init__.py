"""R, loaded into the same kind of server as Python, so that the confinement is written once."""
