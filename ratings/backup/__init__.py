"""A whole site as one zip, and back."""
