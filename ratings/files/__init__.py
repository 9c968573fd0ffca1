"""Lists, vote logs and pictures, in and out."""
