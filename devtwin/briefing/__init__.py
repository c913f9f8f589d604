"""What to tell a session: the records, the news and the tasks of a brief."""
