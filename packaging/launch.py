"""The frozen program's first lines."""

import multiprocessing
import sys

if __name__ == "__main__":
    # A sweep's processes start as this same program, and must turn off here.
    multiprocessing.freeze_support()

    from fuzzylab.cli import main

    sys.exit(main())
