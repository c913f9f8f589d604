"""One typed function per use case, shared by every interface. Each takes a Session first."""
