"""Each feature keeps its own tables; Django finds them through this module."""

from courses.accounts import models as accounts
from courses.assessment.assignments import models as assignments
from courses.assessment.attempts import models as attempts
from courses.assessment.instances import models as instances
from courses.assessment.regrading import models as regrading
from courses.assessment.scores import models as scores
from courses.assessment.uploads import models as uploads
from courses.authoring.editing import models as editing
from courses.authoring.exporting import models as exporting
from courses.authoring.importing import models as importing
from courses.common import models as common
from courses.content import models as content
from courses.enrolment import models as enrolment
from courses.integrations.lti import models as lti
from courses.integrations.roster import models as roster
from courses.jobs import models as jobs

__all__ = [
    "accounts",
    "assignments",
    "attempts",
    "common",
    "content",
    "editing",
    "enrolment",
    "exporting",
    "importing",
    "instances",
    "jobs",
    "lti",
    "regrading",
    "roster",
    "scores",
    "uploads",
]
