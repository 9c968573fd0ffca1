"""Ballots; cast, undo, replay. The only writer of votes and ratings."""
