class DraftOperationError(Exception):
    """An operation on a draft was rejected. The message is translated, and is shown to the author."""
