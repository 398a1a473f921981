from django.contrib.auth.hashers import Argon2PasswordHasher


class ClassroomArgon2(Argon2PasswordHasher):
    """Argon2id at OWASP's recommended cost. At Django's default, a class's logins take a minute on two cores."""

    time_cost = 1
    # Of OWASP's options, this one exceeds malloc's mmap threshold, so threads do not retain the memory.
    memory_cost = 46 * 1024
    parallelism = 1
