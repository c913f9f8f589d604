"""`init` and `doctor`, which gather from every other package."""
