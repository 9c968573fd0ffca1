"""Files, on this machine's disk or in a bucket."""
