"""The pages of `devtwin web`."""
