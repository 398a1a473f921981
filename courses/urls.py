from django.urls import include, path, register_converter

from courses.common.parameters import IdConverter, NameConverter

register_converter(IdConverter, "id")
register_converter(NameConverter, "name")

app_name = "courses"

urlpatterns = [
    path("", include("courses.learning.accounts.urls")),
    path("", include("courses.learning.enrolment.urls")),
    path("", include("courses.learning.lessons.urls")),
    path("", include("courses.learning.exercises.urls")),
    path("", include("courses.learning.uploads.urls")),
    path("", include("courses.learning.review.urls")),
    path("", include("courses.authoring.assignments.urls")),
    path("", include("courses.learning.displays.urls")),
    path("", include("courses.reporting.gradebook.urls")),
    path("", include("courses.reporting.analytics.urls")),
    path("", include("courses.reporting.regrading.urls")),
    path("", include("courses.learning.regrade_requests.urls")),
    path("", include("courses.reporting.regrade_requests.urls")),
    path("", include("courses.reporting.copying.urls")),
    path("", include("courses.reporting.overrides.urls")),
    path("", include("courses.reporting.manual_grading.urls")),
    path("", include("courses.reporting.paper_marks.urls")),
    path("", include("courses.authoring.exporting.urls")),
    path("", include("courses.operations.urls")),
    path("", include("courses.integrations.roster.urls")),
    path("", include("courses.authoring.editing.urls")),
    path("", include("courses.authoring.builder.urls")),
    path("", include("courses.authoring.writing.urls")),
    path("", include("courses.authoring.importing.urls")),
    path("", include("courses.integrations.lti.urls")),
]
