"""Each module holds the pages and actions of one subject."""
