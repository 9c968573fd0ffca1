"""Failures that are nobody's bug."""


class Refusal(Exception):
    """What was asked cannot be done. The message is for the person who asked, and says why."""
