class LaunchRejectedError(Exception):
    """A launch cannot proceed. The message is shown to the user."""
