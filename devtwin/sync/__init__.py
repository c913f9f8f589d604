"""How clones exchange the log: remotes, transport, and wiring into git."""
