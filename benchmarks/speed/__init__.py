"""Every feature, timed through the window, the command and Python."""
