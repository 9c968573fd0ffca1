"""Lessons on made-up data. Each has `CONTROLS`, `context()` and a template."""
