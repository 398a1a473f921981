"""A learning management system on loopback. lti1p3platform signs its launches and checks what the site sends.

`Lms.product` selects the behaviour of "moodle", as observed in 5.1, or of "canvas", as its source describes it.
"""

import itertools
import json
import logging
import threading
import time
from datetime import datetime
from functools import cache
from html import escape
from urllib.parse import urlencode

import jwt
from jwcrypto.jwk import JWK
from lti1p3platform.exceptions import LineItemNotFoundException
from lti1p3platform.ltiplatform import LTI1P3PlatformConfAbstract
from lti1p3platform.membership import Context
from lti1p3platform.message_launch import LTIAdvantageMessageLaunchAbstract
from lti1p3platform.registration import Registration
from lti1p3platform.request import Request as PlatformRequest
from lti1p3platform.response import generate_next_link
from lti1p3platform.score import UpdateScoreStatus
from lti1p3platform.service_connector import AssignmentsGradesService, NamesRoleProvisioningService
from werkzeug import Request, Response
from werkzeug.exceptions import BadRequest
from werkzeug.serving import make_server

CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
LEARNER = "http://purl.imsglobal.org/vocab/lis/v2/membership#Learner"
INSTRUCTOR = "http://purl.imsglobal.org/vocab/lis/v2/membership#Instructor"
ASSISTANT = "http://purl.imsglobal.org/vocab/lis/v2/membership/Instructor#TeachingAssistant"
TEST_USER = "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"
CANVAS_SUBMISSION = "https://canvas.instructure.com/lti/submission"
PAGE_SIZE = 2


@cache
def get_key_pair(name):
    key = JWK.generate(kty="RSA", size=2048)
    return key.export_to_pem(private_key=True, password=None).decode(), key.export_to_pem().decode()


@cache
def load_private_key(name):
    """Cached because loading validates the key, which is far slower than signing."""
    return jwt.Key.load(get_key_pair(name)[0], "RS256")


class RegistrationWithLoadedKey(Registration):
    def get_kid(self):
        return self.get_jwk(self.get_platform_public_key())["kid"]


class RequestAdapter(PlatformRequest):
    def build_metadata(self, request):
        return {
            "method": request.method,
            "get_data": request.args.to_dict(),
            "form_data": request.form.to_dict(),
            "headers": request.headers,
            "json": request.get_json(silent=True),
        }


class Launch(LTIAdvantageMessageLaunchAbstract):
    def render_launch_form(self, launch_data):
        return launch_data


class Roster(NamesRoleProvisioningService):
    def get_context_by_id(self):
        return Context("stats-101", "ST101", "Statistics 101")

    def get_member_data_page(self, page=0):
        return {"content": get_page(self.platform_config.list_members(), page), "has_next": False}


class Gradebook(AssignmentsGradesService):
    find_lineitem = create_lineitem = update_lineitem = delete_lineitem = get_results = None

    def find_lineitems(self, page=0):
        return {"content": get_page(list(self.platform_config.columns.values()), page), "has_next": False}

    def update_score(self, line_item_id, score):
        lms = self.platform_config
        if line_item_id not in lms.columns:
            raise LineItemNotFoundException
        if score["userId"] not in lms.users:
            return UpdateScoreStatus.NOTAPPLIED
        # In whole seconds, as Moodle compares them.
        previous_seconds = [
            get_timestamp_seconds(previous) for previous in lms.scores if previous["userId"] == score["userId"]
        ]
        if previous_seconds and get_timestamp_seconds(score) <= max(previous_seconds):
            return UpdateScoreStatus.OLD_TIMESTAMP
        # Moodle reports success for an ungraded activity, and stores no grade.
        if line_item_id not in lms.ungraded_column_ids:
            lms.scores.append(score)
        if lms.product == "canvas":
            lms.record_submission(score)
        time.sleep(lms.delay_seconds)
        return UpdateScoreStatus.SUCCESS


def get_timestamp_seconds(score):
    return int(datetime.fromisoformat(score["timestamp"]).timestamp())


def get_page(rows, page):
    return rows[int(page) * PAGE_SIZE :][:PAGE_SIZE]


def render_auto_submit_form(url, fields, target="_self"):
    inputs = "".join(f'<input type=hidden name="{name}" value="{escape(value)}">' for name, value in fields.items())
    form = f'<form method=post action="{url}" target={target}>{inputs}</form>'
    return form + "<script>document.forms[0].submit()</script>"


class FakeLms(LTI1P3PlatformConfAbstract):
    def init_platform_config(self):
        logging.getLogger("werkzeug").setLevel(logging.WARNING)
        self._server = make_server("127.0.0.1", 0, self._handle_request, threaded=True)
        self.url = f"http://127.0.0.1:{self._server.port}"
        self._registration = (
            RegistrationWithLoadedKey().set_iss(self.url).set_client_id("fitmark").set_deployment_id("1")
        )
        self.use_key("first")
        self.users, self.columns, self.scores, self.links, self.requested_scopes = {}, {}, [], [], []
        self.error_statuses = {}  # HTTP status by path prefix
        self.delay_seconds = 0
        self.product = "moodle"
        self.clock_lag_seconds = 0
        self.locked_user_ids, self.ungraded_column_ids = set(), set()
        self.launch_roles = {}  # by user ID, where a launch differs from the roster
        self.unlisted_user_ids = set()
        self.custom_fields = {}  # of Canvas's developer key
        self.submission_times = {}  # a list for each user ID
        self._launch_ids, self._used_hints = itertools.count(), set()
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()

    def get_registration_by_params(self):
        return self._registration

    def stop(self):
        self._server.shutdown()

    def use_key(self, name):
        self._registration.set_platform_private_key(load_private_key(name)).set_platform_public_key(
            get_key_pair(name)[1]
        )

    def enrol(self, user_id, name, *roles, **details):
        self.users[user_id] = {"user_id": user_id, "name": name, "roles": list(roles or [LEARNER])} | details

    def enrol_non_editing_teacher(self, user_id, name):
        self.enrol(user_id, name, LEARNER)
        self.launch_roles[user_id] = [INSTRUCTOR]

    def add_unlisted_user(self, user_id, name, *roles):
        """Such as Moodle's manager, or Canvas's Test Student."""
        self.enrol(user_id, name, *roles)
        self.unlisted_user_ids.add(user_id)

    def list_members(self):
        return [
            user | {"roles": sorted(set(user["roles"]))}
            for user_id, user in self.users.items()
            if user_id not in self.unlisted_user_ids
        ]

    def record_submission(self, score):
        if score.get(CANVAS_SUBMISSION, {}).get("new_submission", True) and score["activityProgress"] != "Initialized":
            submitted_at = score.get("submission", {}).get("submittedAt", score["timestamp"])
            self.submission_times.setdefault(score["userId"], []).append(datetime.fromisoformat(submitted_at))

    def check_issue_time(self, token):
        """Moodle allows no leeway."""
        issued_at = jwt.decode(token, options={"verify_signature": False})["iat"]
        if self.product == "moodle" and issued_at > time.time() - self.clock_lag_seconds:
            raise BadRequest("Cannot handle token with iat prior to now")

    def get_scores(self, user_id):
        return [
            (score.get("scoreGiven"), score.get("scoreMaximum")) for score in self.scores if score["userId"] == user_id
        ]

    def build_login_fields(self, user_id, link="course"):
        """`link` is "course", "choose", or the number of a link that deep linking made."""
        hint = f"{link}:{next(self._launch_ids)}"
        return {"iss": self.url, "client_id": "fitmark", "login_hint": user_id, "lti_message_hint": hint}

    def authorize(self, request, claims=None, lifetime_seconds=300):
        user, hint = self.users[request.args["login_hint"]], request.args["lti_message_hint"]
        if hint in self._used_hints:
            raise BadRequest("Invalid request")
        self._used_hints.add(hint)
        link = hint.partition(":")[0]
        roles = sorted(set(self.launch_roles.get(user["user_id"], user["roles"])))
        self._registration.set_launch_url(request.args["redirect_uri"])
        self._registration.set_deeplink_launch_url(request.args["redirect_uri"])
        launch = Launch(RequestAdapter(request), self).set_id_token_expiration(lifetime_seconds)
        launch.set_user_data(user["user_id"], roles, user["name"], user.get("email"))
        launch.set_launch_context_claim("stats-101", context_title="Statistics 101")
        launch.set_nrps(f"{self.url}/members")
        launch.set_ags(f"{self.url}/columns", self.columns.get(link, {}).get("id"), allow_creating_lineitems=False)
        student_id = user.get("lis_person_sourcedid", "$Person.sourcedId" if self.product == "canvas" else "")
        launch.set_extra_claims({f"{CLAIM}lis": {"person_sourcedid": student_id}})
        launch.set_extra_claims({f"{CLAIM}tool_platform": {"product_family_code": self.product}})
        if link == "choose":
            launch.set_dl(f"{self.url}/chosen", extra_data={"slot": 7})
        else:
            launch.set_resource_link_claim(link)
        # Unlike the roles claim, this variable keeps duplicates.
        variables = {"$com.Instructure.membership.roles": ",".join(user["roles"])}
        custom = {name: variables.get(value, value) for name, value in self.custom_fields.items()}
        if link.isdecimal():
            custom |= self.links[int(link)].get("custom", {})
        launch.set_custom_parameters_claim(custom)
        launch.set_extra_claims(claims or {})
        return launch.lti_launch()

    def accept_deep_links(self, token):
        self.check_issue_time(token)
        for item in self.validate_deeplinking_resp({"JWT": token}):
            if "lineItem" in item:
                number = len(self.links)
                self.columns[str(number)] = item["lineItem"] | {"id": f"{self.url}/columns/{number}?type_id=1"}
                if self.product == "moodle" and item["lineItem"]["scoreMaximum"] not in range(1, 101):
                    self.ungraded_column_ids.add(str(number))
            self.links.append(item)

    @Request.application
    def _handle_request(self, request):
        for prefix, status in self.error_statuses.items():
            if request.full_path.startswith(prefix):
                return Response("Out of order", status)
        match request.path.strip("/").split("/"):
            case ["keys"]:
                return build_json_response(self.get_jwks())
            case ["token"]:
                self.check_issue_time(request.form["client_assertion"])
                self.requested_scopes.append(request.form["scope"].rpartition("/")[2])
                return build_json_response(self.get_access_token(request.form))
            case ["members"]:
                roster = Roster(RequestAdapter(request), self, f"{self.url}/members")
                return self._paginate(request, roster.handle_get_members().result, len(self.list_members()))
            case ["columns"]:
                line_items = self._build_gradebook(request).handle_get_lineitems().result["content"]
                return self._paginate(request, line_items, len(self.columns))
            case ["columns", number, "scores"] if request.args["type_id"] == "1":
                assert request.content_type == "application/vnd.ims.lis.v1.score+json"
                if request.json["userId"] in self.locked_user_ids:
                    return Response("[]", "500 Internal Server Error")
                gradebook = self._build_gradebook(request)
                response = gradebook.handle_resp(gradebook.handle_update_score, line_item_id=number)
                if self.product == "moodle" and response.code >= 400:
                    reason = "Incorrect score received" if request.json["userId"] not in self.users else "Refused"
                    return Response("[]", f"{response.code} {reason}")
                return Response(response.message, response.code)
        return Response(self._render_page(request), mimetype="text/html")

    def _build_gradebook(self, request):
        return Gradebook(RequestAdapter(request), self, f"{self.url}/columns", allow_creating_lineitems=False)

    def _paginate(self, request, body, count):
        next_page = int(request.args.get("page", 0)) + 1
        link = generate_next_link(f"{request.base_url}?{urlencode({'page': next_page})}")
        return build_json_response(body, {"Link": link} if next_page * PAGE_SIZE < count else {})

    def _render_page(self, request):
        match request.path:
            case "/course":
                fields = self.build_login_fields(request.args["user"], request.args["link"])
                return "<iframe name=tool width=700 height=400></iframe>" + render_auto_submit_form(
                    self.login_url, fields, "tool"
                )
            case "/auth":
                fields = self.authorize(request)
                return render_auto_submit_form(fields.pop("launch_url"), fields)
            case "/chosen":
                self.accept_deep_links(request.form["JWT"])
                return "The links are added."
            case "/cookie-frame":
                return f'<iframe name=probe src="http://localhost:{self._server.port}/cookie"></iframe>'
            case "/cookie":
                script = "document.cookie = 'probe=1; SameSite=None; Secure'; document.write(`[${document.cookie}]`)"
                return f"<body><script>{script}</script>"
        return ""


def build_json_response(body, headers=None):
    return Response(json.dumps(body), headers=headers, mimetype="application/json")
