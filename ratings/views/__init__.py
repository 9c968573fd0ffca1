"""Thin views: check access, validate, call, respond."""
