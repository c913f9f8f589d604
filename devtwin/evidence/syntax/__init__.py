"""What a file declares and says, by one parser for every language."""
