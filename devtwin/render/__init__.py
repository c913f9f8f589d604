"""Results as plain text, for terminals and agents alike. Stored text is made inert here."""
