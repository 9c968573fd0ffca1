"""Standings, the formula comparison and voter checks. Reads only."""
