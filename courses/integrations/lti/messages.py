"""Validated models of platform messages. Field names follow LTI 1.3 and its services."""

import re
from datetime import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from courses.common.external_urls import is_secure_url
from courses.enrolment.models import Role
from courses.integrations.lti.models import MAX_ID_LENGTH, MAX_URL_LENGTH
from courses.integrations.roster.student_ids import normalize_student_id

CORE = "https://purl.imsglobal.org/spec/lti/claim/"
DEEP_LINKING = "https://purl.imsglobal.org/spec/lti-dl/claim/"
SCORE_SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/score"
LINE_ITEM_SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/lineitem"
LINE_ITEM_READ_SCOPE = f"{LINE_ITEM_SCOPE}.readonly"
MEMBERS_SCOPE = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"
MEMBERSHIP = "http://purl.imsglobal.org/vocab/lis/v2/membership"
TEST_USER_ROLE = "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"
# Canvas expands this custom parameter to the roles of every enrolment, with duplicates.
CANVAS_ROLES_PARAMETER = "fitmark_roles"
# A link names its assignment in this custom parameter, and a line item in its resource id.
ASSIGNMENT_PARAMETER = "fitmark_assignment"


def build_assignment_tag(assignment_id: int) -> str:
    return f"fitmark-{assignment_id}"


def _validate_secure_url(url: str) -> str:
    if url and not is_secure_url(url):
        raise ValueError("the URL must start with https://")
    return url


def _normalize_text(text: Any) -> Any:
    return " ".join(text.replace("\0", "").split())[:200] if isinstance(text, str) else text


def _drop_unexpanded_variable(text: str) -> str:
    """Canvas sends a substitution variable's name, such as `$Person.sourcedId`, when it has no value."""
    return "" if re.fullmatch(r"\$[A-Za-z]+(\.\w+)+", text) else text


Id = Annotated[str, Field(min_length=1, max_length=MAX_ID_LENGTH, pattern=r"^[^\x00]+$")]
Text = Annotated[str, BeforeValidator(_normalize_text), AfterValidator(_drop_unexpanded_variable)]
SecureUrl = Annotated[str, Field(max_length=MAX_URL_LENGTH), AfterValidator(_validate_secure_url)]


class Message(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _drop_nulls(cls, data: Any) -> Any:
        return {key: value for key, value in data.items() if value is not None} if isinstance(data, dict) else data


def format_first_error(error: ValidationError) -> str:
    first_error = error.errors()[0]
    return f"{'.'.join(map(str, first_error['loc']))}: {first_error['msg']}"


class LmsUser(Message):
    user_id: Id
    roles: list[str] = []
    status: str = "Active"
    name: Text = ""
    given_name: Text = ""
    family_name: Text = ""
    email: Text = ""
    lis_person_sourcedid: Text = ""

    @property
    def full_name(self) -> str:
        return self.name or f"{self.given_name} {self.family_name}".strip()[:200]

    @property
    def student_id(self) -> str:
        return normalize_student_id(self.lis_person_sourcedid)[:100]

    @property
    def is_test_user(self) -> bool:
        """A teacher's preview account, such as Canvas's Test Student."""
        return TEST_USER_ROLE in self.roles

    @property
    def role(self) -> Role | None:
        """The course role. Institution and system roles grant nothing."""
        roles = {role.removeprefix(MEMBERSHIP).lstrip("#/") for role in self.roles}
        if self.status != "Active":
            return None
        # Assistant is a sub-role of Instructor, so platforms send both.
        if any(role.startswith(("Instructor#TeachingAssistant", "Instructor#Grader")) for role in roles):
            return Role.ASSISTANT
        principal = {role.partition("#")[0] for role in roles}
        if "Instructor" in principal:
            return Role.INSTRUCTOR
        return Role.LEARNER if "Learner" in principal else None


class Context(Message):
    id: Id
    title: Text = ""
    label: Text = ""


class MembersPage(Message):
    context: Context | None = None
    members: list[LmsUser]


class ListedLineItem(Message):
    id: SecureUrl
    resource_id: str = Field("", alias="resourceId")


class GradebookClaim(Message):
    scope: list[Id] = []
    lineitems: SecureUrl = ""
    lineitem: SecureUrl = ""


class RosterClaim(Message):
    context_memberships_url: SecureUrl = ""


class DeepLinking(Message):
    deep_link_return_url: Annotated[SecureUrl, Field(min_length=1)]
    accept_types: list[str]
    accept_multiple: bool = False
    accept_lineitem: bool = True
    data: Any = None


class ToolPlatform(Message):
    product_family_code: Text = ""


class Claims(Message):
    """The claims of a launch."""

    version: Literal["1.3.0"] = Field(alias=f"{CORE}version")
    kind: Literal["LtiResourceLinkRequest", "LtiDeepLinkingRequest"] = Field(alias=f"{CORE}message_type")
    deployment_id: Id = Field(alias=f"{CORE}deployment_id")
    context: Context = Field(alias=f"{CORE}context")
    resource_link: Context | None = Field(None, alias=f"{CORE}resource_link")
    tool_platform: ToolPlatform | None = Field(None, alias=f"{CORE}tool_platform")
    custom: Any = Field(None, alias=f"{CORE}custom")
    gradebook: GradebookClaim | None = Field(None, alias="https://purl.imsglobal.org/spec/lti-ags/claim/endpoint")
    roster: RosterClaim | None = Field(None, alias="https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice")
    deep_linking: DeepLinking | None = Field(None, alias=f"{DEEP_LINKING}deep_linking_settings")

    @model_validator(mode="after")
    def _check_required_claims(self) -> Self:
        if not (self.deep_linking if self.is_deep_linking else self.resource_link):
            raise ValueError("the resource link or the deep linking settings are missing")
        return self

    @property
    def is_deep_linking(self) -> bool:
        return self.kind == "LtiDeepLinkingRequest"

    @property
    def product_family(self) -> str:
        return self.tool_platform.product_family_code.lower() if self.tool_platform else ""

    @property
    def assignment_tag(self) -> str:
        return self.get_custom_parameter(ASSIGNMENT_PARAMETER)

    def get_custom_parameter(self, name: str) -> str:
        return str(self.custom.get(name, "")) if isinstance(self.custom, dict) else ""

    @property
    def course_title(self) -> str:
        return self.context.title or self.context.label or self.context.id[:200]


class VerifiedLaunch(Message):
    """A verified launch that has not yet been redirected to its target."""

    platform_id: int
    verified_at: datetime
    person: LmsUser
    claims: Claims
    frame: str = Field("", description="Names the frame of the platform's page that opened this window, if one did.")


def parse_lms_user(token: dict[str, Any]) -> LmsUser:
    lis = token.get(f"{CORE}lis")
    fields = {name: token.get(name) for name in ("name", "given_name", "family_name")} | {
        "user_id": token["sub"],
        "roles": token.get(f"{CORE}roles"),
        "email": token.get("email") if token.get("email_verified", True) is True else None,
        "lis_person_sourcedid": lis.get("person_sourcedid") if isinstance(lis, dict) else None,
    }
    return LmsUser.model_validate(fields)
