"""Binding folders to projects, and recording what their files say."""
