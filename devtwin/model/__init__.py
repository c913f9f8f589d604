"""Plain data and its rules. Nothing here touches git, the disk or the environment."""
