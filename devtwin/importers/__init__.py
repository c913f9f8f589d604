"""Readers from the files of other tools to neutral items. None of them knows the board."""
