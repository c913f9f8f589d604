"""Coding agents: their hosts, their set-up, and what each session has been told."""
