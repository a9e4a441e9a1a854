"""The same as `nextword build`."""

import sys

from predictor.cli import main

if __name__ == "__main__":
    sys.exit(main(["build", *sys.argv[1:]]))
