"""The MCP server: the verbs as tools for a coding agent."""
