"""Turning a user's file into what is served. No Django."""
