#!/usr/bin/env python
"""The same commands as the installed `fitmark`."""

from fitmark.cli import main

if __name__ == "__main__":
    main()
