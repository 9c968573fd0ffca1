"""The formulas. Pure functions and frozen results: no Django, no I/O."""
