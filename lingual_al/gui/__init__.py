"""The window. Views draw models from the workflows and compute no result."""
