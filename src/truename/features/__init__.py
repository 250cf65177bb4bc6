"""One module per question. Features know nothing of MCP, the command line or any one server."""
