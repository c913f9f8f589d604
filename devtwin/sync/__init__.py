"""How clones exchange the log: remotes, transport, wiring into git, and repair."""
