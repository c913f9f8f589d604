"""Wires devtwin into a coding agent's settings, and takes it out again."""
