"""What to tell a session: selection, changes, freshness, search and onboarding."""
