"""Password resets by the operator."""

import secrets

from courses.accounts.models import User
from courses.content.models import JOIN_CODE_ALPHABET
from courses.mail.addresses import remove_address


def reset_password(user: User) -> str:
    """Returns a new password of 16 unambiguous characters. Invalidates all of the user's sessions.

    The mail address is removed, since an intruder who added it could otherwise reset the password again.
    """
    password = "-".join("".join(secrets.choice(JOIN_CODE_ALPHABET) for _ in range(4)) for _ in range(4)).lower()
    user.set_password(password)
    user.save()
    remove_address(user)
    return password
