"""Reconciles the role in a launch with the role in the roster.

| user                          | launch     | roster     | result     |
| Moodle's non-editing teacher  | instructor | learner    | assistant  |
| Moodle's "Switch role"        | learner    | instructor | instructor |
| Moodle's manager              | instructor | absent     | assistant  |
| Canvas's teacher who is a TA  | instructor | assistant  | instructor |
"""

from courses.enrolment.models import Role
from courses.integrations.lti.messages import CANVAS_ROLES_PARAMETER, MEMBERSHIP, VerifiedLaunch
from courses.integrations.lti.models import Member


def get_launch_role(launch: VerifiedLaunch) -> Role | None:
    role = launch.person.role
    # Canvas's `roles` claim is the same for a TA as for a teacher who is also a TA. The custom parameter has one
    # Instructor role for each of the two enrolments.
    enrolment_roles = launch.claims.get_custom_parameter(CANVAS_ROLES_PARAMETER).split(",")
    if role == Role.ASSISTANT and enrolment_roles.count(f"{MEMBERSHIP}#Instructor") > 1:
        return Role.INSTRUCTOR
    return role


def record_launch_role(member: Member, launch: VerifiedLaunch, launch_role: Role) -> Role:
    """Updates `member.launch_role` without saving it, and returns the member's effective role."""
    member.launch_role = launch_role
    if member.roster_role:
        return _combine_roles(launch_role, Role(member.roster_role))
    claims = launch.claims
    if not (member.link.members_url or (claims.roster and claims.roster.context_memberships_url)):
        return launch_role
    previous_role = Role(member.role) if member.pk and not member.has_left else Role.LEARNER
    if launch_role == Role.LEARNER:
        # An unlisted manager may have switched role. After a real demotion the next roster lists them as a learner.
        return previous_role
    if claims.product_family == "moodle" and not claims.is_deep_linking:
        # Until the roster is fetched, this may be a non-editing teacher. Deep linking requires editing rights.
        return max(previous_role, Role.ASSISTANT)
    return launch_role


def record_roster_role(member: Member, roster_role: Role) -> Role:
    """Updates `member.roster_role` without saving it, and returns the member's effective role."""
    if member.roster_role and roster_role < member.roster_role:
        # A launch from before the demotion is stale.
        member.launch_role = None
    member.roster_role = roster_role
    return _combine_roles(Role(member.launch_role or roster_role), roster_role)


def get_unlisted_role(member: Member) -> Role | None:
    """The role of a member who is absent from the roster, or None if they have left the course."""
    if member.roster_role or not member.launch_role:
        return None
    # `launch_role` would promote a non-editing teacher of Moodle's category, who is unlisted just as a manager is.
    role = Role(member.role)
    return role if role > Role.LEARNER or member.enrolment.is_simulated else None


def _combine_roles(launch_role: Role, roster_role: Role) -> Role:
    return min(launch_role, Role.ASSISTANT) if roster_role == Role.LEARNER else max(launch_role, roster_role)
