"""What a project is and how to build and test it, from its README, its CI and its manifests."""
