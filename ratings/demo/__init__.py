"""The contests that a new site starts with."""
