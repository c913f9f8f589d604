"""Git: objects through dulwich; refs, config, status and transport through the program."""
