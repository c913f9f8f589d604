"""Turns the README, manifests and guides of a project into a few short records."""
