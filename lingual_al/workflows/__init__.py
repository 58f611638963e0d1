"""One module a use case, shared by the window and the command."""
