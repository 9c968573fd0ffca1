#!/usr/bin/env python
from facemash.cli import main

if __name__ == "__main__":
    main()
