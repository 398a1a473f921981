from fitmark.bootstrap import configure
from fitmark.cli import main

configure("benchmarks.inside.settings")
main()
