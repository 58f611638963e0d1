"""The errors that users are meant to read."""


class UserError(ValueError):
    """Something the user can put right. The message is one line that names the file and the cause."""
