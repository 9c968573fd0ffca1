"""A contest's data as files."""
