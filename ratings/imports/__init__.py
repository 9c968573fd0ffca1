"""Adding items, entries and vote logs to a contest."""
