"""Starts the launcher, without importing the packages above this one."""

import importlib
import os
import sys

if __name__ == "__main__":
    here = os.path.dirname(os.path.abspath(__file__))
    sys.path.append(os.path.dirname(here))
    importlib.import_module(f"{os.path.basename(here)}.launcher").main(int(sys.argv[1]), sys.argv[2])
