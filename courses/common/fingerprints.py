import hashlib


def compute_fingerprint(values: object) -> str:
    """A hash of `values`, for hidden form fields and cache keys. They must have a stable `repr`."""
    return hashlib.sha256(ascii(values).encode()).hexdigest()
