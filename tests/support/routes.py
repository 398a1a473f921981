"""Who may use each URL of the site. A URL that has no row here fails tests/courses/test_permissions.py."""

from dataclasses import dataclass, field

ADMINISTRATOR = {"administrator"}
INSTRUCTOR = {"instructor"}
STAFF = INSTRUCTOR | {"assistant"}
OWNER = {"learner"}
MEMBERS = STAFF | OWNER | {"classmate"}
SITE_STAFF = STAFF | ADMINISTRATOR | {"other instructor"}
CREATORS = INSTRUCTOR | ADMINISTRATOR | {"other instructor"}
SIGNED_IN = MEMBERS | SITE_STAFF | {"stranger", "deactivated"}
EVERYBODY = SIGNED_IN | {"anonymous"}
NOBODY = set()


@dataclass(frozen=True)
class Route:
    """`arguments`, `query` and `form` may name the ids of the test's site, as in "{learner}"."""

    allowed: set
    arguments: dict = field(default_factory=dict)
    query: str = ""
    form: dict = field(default_factory=dict)
    method: str = "get"  # must succeed for the allowed roles
    is_public: bool = False  # open to everybody if the course is
    checks_csrf: bool = True
    files: dict = field(default_factory=dict)  # a filename and bytes, by field


def get_route(allowed, query="", **arguments):
    return Route(allowed, arguments, query)


def post_route(allowed, form=None, query="", **arguments):
    return Route(allowed, arguments, query, form or {}, "post")


def public_route(query="", **arguments):
    return Route(MEMBERS, arguments, query, is_public=True)


def platform_route(method="get", **arguments):
    return Route(NOBODY, arguments, method=method, checks_csrf=False)


ITEM_QUERY = "exercise={exercise}&item={item}"
IN_ASSIGNMENT = {"query": "item={item}", "pk": "{exercise}"}

ACCOUNTS = {
    "account_login": get_route(EVERYBODY),
    "account_logout": get_route(EVERYBODY),
    "account_signup": get_route(EVERYBODY),
    "account_inactive": get_route(EVERYBODY),
    "account_change_password": get_route(SIGNED_IN),
    "account_set_password": get_route(SIGNED_IN),
    "home": get_route(EVERYBODY),
    "join": get_route(SIGNED_IN),
    "account": get_route(SIGNED_IN),
    "my_data": get_route(SIGNED_IN),
    "set_language": post_route(EVERYBODY, {"language": "en"}),
    "set_code_language": post_route(SIGNED_IN, {"language": "r"}),
    "follow_link": get_route(EVERYBODY, token="{token}"),
    # The test site has no single sign-on, which tests/courses/integrations/oidc tries.
    "oidc_login": post_route(NOBODY),
    "oidc_callback": get_route(NOBODY),
    # Nor has it a mail server, which tests/courses/mail provides.
    "request_reset": get_route(NOBODY),
    "follow_reset_link": get_route(NOBODY, pk="1", token="unknown"),
    "mail_address": get_route(NOBODY),
    "confirm_address": get_route(NOBODY, token="unknown"),
}
LEARNING = {
    "course": public_route(),
    "lesson": public_route(lesson="poisson"),
    "data_page": public_route(name="crab"),
    "dataset": public_route(name="crab"),
    "display_figure": public_route(lesson="poisson", name="curve"),
    "display_matrix": public_route("formula=~size", lesson="challenger", name="explorer"),
    "display_picture": public_route(lesson="poisson", name="photo"),
    "run_sample": post_route(MEMBERS, {"sample.language": "python", "sample.python": "1"}, lesson="poisson"),
    "assignment": get_route(MEMBERS, pk="{assignment}"),
    "review": get_route(MEMBERS),
    "exercise": get_route(MEMBERS, **IN_ASSIGNMENT),
    "history": get_route(MEMBERS, **IN_ASSIGNMENT),
    "hint": get_route(MEMBERS, **IN_ASSIGNMENT),
    "solution": get_route(STAFF, **IN_ASSIGNMENT),
    "submit": post_route(MEMBERS, {"answer": "1.23"}, **IN_ASSIGNMENT),
    "reading": post_route(MEMBERS, {"answer": "1.23"}, **IN_ASSIGNMENT),
    "variant_data": get_route(MEMBERS, name="crab", **IN_ASSIGNMENT),
    "variant_csv": get_route(MEMBERS, name="crab", **IN_ASSIGNMENT),
    "run": post_route(MEMBERS, {"answer.language": "python", "answer.python": "1"}, pk="{code_exercise}"),
    "upload": Route(
        MEMBERS, {"pk": "{code_exercise}"}, form={"part": "answer"}, method="post", files={"file": ("a.py", b"1")}
    ),
    "starter": get_route(MEMBERS, pk="{code_exercise}", suffix="ipynb"),
    "submitted_file": get_route(OWNER | STAFF, pk="{notebook}", upload_id="{upload}"),
    "submitted_file_preview": get_route(OWNER | STAFF, pk="{notebook}", upload_id="{upload}"),
    "another_variant": post_route(MEMBERS, pk="{exercise}"),
    "submission": get_route(OWNER, pk="{written}"),
    "verdict": get_route(OWNER, pk="{written}"),
    "request_regrade": get_route(OWNER, pk="{disputed}"),
    "own_regrade_requests": get_route(MEMBERS),
    "run_result": get_route(OWNER, pk="{run}"),
}
EXAMS = {
    "start_exam": post_route(MEMBERS, pk="{exam}"),
    "exam_clock": get_route(OWNER, pk="{exam}"),
    "finish_exam": post_route(OWNER, pk="{exam}"),
    "save_exam_answers": post_route(OWNER, {"answer": "1.23"}, pk="{exam_answer}"),
    "add_exam_time": post_route(INSTRUCTOR, {"minutes": "5"}, pk="{exam}"),
    "live_exam": get_route(STAFF, pk="{exam}"),
}
REPORTS_AND_GRADING = {
    "overview": get_route(STAFF),
    "stuck": get_route(STAFF),
    "exercise_reports": get_route(STAFF),
    "exercise_report": get_route(STAFF, pk="{exercise}"),
    "gradebook": get_route(STAFF),
    "exports": get_route(STAFF),
    "export": get_route(STAFF, name="csv"),
    "learner_report": get_route(STAFF, pk="{learner}"),
    "work": get_route(STAFF, ITEM_QUERY, pk="{learner}"),
    "staff_submission": get_route(STAFF, pk="{written}"),
    "written_queue": get_route(STAFF),
    "written_answer": get_route(STAFF, pk="{written}"),
    "override": post_route(STAFF, {"points": "1"}, ITEM_QUERY, pk="{learner}"),
    "regrade_requests": get_route(STAFF),
    "regrade_request": post_route(STAFF, {"reply": "No."}, pk="{regrade_request}"),
    "paper_marks": get_route(STAFF, pk="{assignment}"),
    "paper_marks_template": get_route(STAFF, pk="{assignment}"),
    "paper_marks_import": get_route(STAFF, pk="{assignment}"),
    "paper_marks_confirm": post_route(STAFF, pk="{assignment}"),
    "audit": get_route(STAFF, "learner={learner}"),
    "lms": get_route(STAFF),
}
COURSE_MANAGEMENT = {
    "drop": post_route(INSTRUCTOR, {"is_dropped": "on"}, pk="{exercise}"),
    "remarking": post_route(INSTRUCTOR, {"exercise": "{exercise}"}),
    "remarking_round": get_route(INSTRUCTOR, pk="{remarking}"),
    "remarking_decide": post_route(INSTRUCTOR, {"decision": "discard"}, pk="{remarking}"),
    "accept_answer": post_route(INSTRUCTOR, pk="{regrade_request}"),
    "withdraw_acceptance": post_route(INSTRUCTOR, pk="{acceptance}"),
    "copying": post_route(INSTRUCTOR, {"assignment": "{assignment}"}),
    "copying_report": get_route(INSTRUCTOR, pk="{copying_job}"),
    "copying_pair": get_route(INSTRUCTOR, first="{disputed}", second="{written}"),
    "export_bank": get_route(INSTRUCTOR),
    "export_papers": get_route(INSTRUCTOR, pk="{assignment}"),
    "export_files": get_route(INSTRUCTOR),
    "export_file": get_route(INSTRUCTOR, pk="{export_file}"),
    "assignments": get_route(INSTRUCTOR),
    "new_assignment": get_route(INSTRUCTOR),
    "edit_assignment": get_route(INSTRUCTOR, pk="{assignment}"),
    "delete_assignment": post_route(INSTRUCTOR, pk="{assignment}"),
    "extensions": post_route(INSTRUCTOR, {"enrolment": "{learner}", "extra_attempts": "1"}, pk="{assignment}"),
    "roster": get_route(INSTRUCTOR),
    "new_person": post_route(INSTRUCTOR, {"name": "New", "role": "3", "is_active": "on"}),
    "person": post_route(INSTRUCTOR, {"name": "Promoted", "role": "3", "is_active": "on"}, pk="{learner}"),
    "delete_person": post_route(INSTRUCTOR, pk="{unclaimed}"),
    "personal_link": post_route(INSTRUCTOR, pk="{unclaimed}"),
    "class_links": post_route(INSTRUCTOR, {"all": "1"}),
    "roster_match": post_route(INSTRUCTOR, {"joined": "{learner}", "row": "{unclaimed}"}),
    "roster_import": get_route(INSTRUCTOR),
    "roster_confirm": post_route(INSTRUCTOR),
    "content": get_route(INSTRUCTOR),
    "key_corrections": post_route(INSTRUCTOR),
    "edit_file": post_route(INSTRUCTOR, {"text": ""}, "file=poisson/exercises.yaml"),
    "edit_lesson": get_route(INSTRUCTOR, lesson="poisson"),
    "read_draft": get_route(INSTRUCTOR, lesson="poisson"),
    "preview_file": post_route(INSTRUCTOR, {"file": "course.yaml"}),
    "copy_exercises": get_route(INSTRUCTOR, lesson="poisson"),
    "edit_structure": post_route(INSTRUCTOR, {"operation": "duplicate_lesson", "lesson": "poisson"}),
    "rename_item": get_route(INSTRUCTOR, lesson="poisson"),
    "upload_file": post_route(INSTRUCTOR),
    "draft_changes": get_route(INSTRUCTOR),
    "publish_draft": post_route(INSTRUCTOR),
    "download_draft": get_route(INSTRUCTOR),
    "build_data": get_route(INSTRUCTOR, path="data/crab.csv"),
    "build_sources": get_route(INSTRUCTOR, lesson="poisson"),
    "new_exercise": post_route(INSTRUCTOR, {"kind": "number"}, lesson="poisson"),
    "edit_exercise": get_route(INSTRUCTOR, lesson="poisson", exercise="rate-ratio"),
    "save_entries": post_route(INSTRUCTOR, {"changes": "[]"}, lesson="poisson"),
    "change_questions": post_route(INSTRUCTOR, {"remove": "rate-ratio"}, lesson="poisson"),
    "preview_entry": post_route(
        INSTRUCTOR,
        {"request": '{{"task": "library", "section": "models", "name": "", "document": {{}}}}'},
        lesson="poisson",
    ),
    "import_bank": get_route(INSTRUCTOR),
    "import_as_course": get_route(CREATORS),
    "revision": post_route(INSTRUCTOR, {"decision": "discard"}, pk="{revision}"),
    "download_course": get_route(INSTRUCTOR, number="1"),
    "course_settings": post_route(INSTRUCTOR, {"new_code": "1"}),
    "delete_course": post_route(INSTRUCTOR, {"slug": "small"}),
    "change_lms_link": post_route(INSTRUCTOR, {"disconnect": "1"}, pk="{lms_link}"),
    "new_course": get_route(CREATORS),
    "new_course_revision": post_route(INSTRUCTOR, {"decision": "discard"}, pk="{new_course}"),
}
SITE_ADMINISTRATION = {
    "status": get_route(SITE_STAFF),
    "retry_jobs": post_route(SITE_STAFF),
    "retry_job": post_route(SITE_STAFF, pk="{failed_job}"),
    "lms_platforms": get_route(ADMINISTRATOR),
    "new_lms_platform": get_route(ADMINISTRATOR),
    "lms_platform": get_route(ADMINISTRATOR, pk="{platform}"),
    "rotate_lti_key": post_route(ADMINISTRATOR),
    "lti_keys": get_route(EVERYBODY),
    "lti_canvas": get_route(EVERYBODY),
    "lti_frame": get_route(EVERYBODY, frame="unknown"),
    # No role opens these: only a launch does, which tests/courses/integrations/lti tries.
    "lti_login": platform_route(),
    "lti_launch": platform_route("post"),
    "lti_enter": platform_route(ticket="unknown"),
    "lti_arrive": get_route(NOBODY, key="unknown"),
    "lti_choose": get_route(NOBODY, key="unknown"),
}
ROUTES = ACCOUNTS | LEARNING | EXAMS | REPORTS_AND_GRADING | COURSE_MANAGEMENT | SITE_ADMINISTRATION
