from courses.integrations.lti import keys
from courses.integrations.lti.models import Platform
from tests.support.lti_launch import perform_launch, sync_roster_now
from tests.support.pages import get_page_text
from tests.support.staff import get_staff_url

MOODLE = {
    "name": "Moodle",
    "issuer": "https://moodle.example.edu",
    "client_id": "abc",
    "deployment_ids": "1",
    "auth_url": "https://moodle.example.edu/mod/lti/auth.php",
    "token_url": "https://moodle.example.edu/mod/lti/token.php",
    "key_set_url": "https://moodle.example.edu/mod/lti/certs.php",
    "is_active": "on",
}


def test_an_administrator_registers_a_platform_once_and_over_tls(admin_client, settings):
    settings.SITE_URL = "https://stats.example.edu"
    assert "https://stats.example.edu/lti/launch/" in get_page_text(admin_client.get("/lti/platforms/"))
    assert admin_client.get("/lti/canvas.json").json()["public_jwk_url"] == "https://stats.example.edu/lti/keys/"
    insecure = MOODLE | {"token_url": "http://moodle.example.edu/token"}
    assert "starts with https://" in get_page_text(admin_client.post("/lti/platforms/new/", insecure))
    assert admin_client.post("/lti/platforms/new/", MOODLE).status_code == 302
    assert "already exists" in get_page_text(admin_client.post("/lti/platforms/new/", MOODLE))
    assert Platform.objects.get().deployments == ["1"]


def test_a_leaked_key_is_revoked_immediately(lms, admin_client):
    [old] = keys.build_key_set()["keys"]
    admin_client.post("/lti/platforms/key/", {"at_once": ""})
    [new] = admin_client.get("/lti/keys/").json()["keys"]
    assert new["n"] != old["n"]


def test_lti_settings_require_the_right_role(link, instructor_client, assistant_client, learner_client):
    for path in ("", "new/", f"{link.platform_id}/"):
        assert instructor_client.get(f"/lti/platforms/{path}").status_code == 403
    assert instructor_client.post("/lti/platforms/key/").status_code == 403
    assert learner_client.get(get_staff_url("lms")).status_code == 403
    assert assistant_client.post(get_staff_url("change_lms_link", link.pk), {"disconnect": ""}).status_code == 403
    sync_roster_now(link)
    enrolment_count = link.course.enrolments.filter(is_active=True).count()
    instructor_client.post(get_staff_url("change_lms_link", link.pk), {"disconnect": ""})
    assert (link.course.lms_links.count(), link.course.enrolments.filter(is_active=True).count()) == (
        0,
        enrolment_count,
    )


def parse_csp(response):
    return dict(directive.split(" ", 1) for directive in response["Content-Security-Policy"].split("; "))


def test_lti_pages_relax_only_the_csp_directives_that_they_need(lms, link, client):
    site_policy = parse_csp(client.get("/accounts/login/"))
    assert (site_policy["default-src"], site_policy["frame-ancestors"]) == ("'self'", "'none'")
    frame = client.get("/lti/login/", lms.build_login_fields("rosa"), headers={"Sec-Fetch-Dest": "iframe"})
    assert parse_csp(frame) == site_policy | {"frame-ancestors": "https: http:", "form-action": "https: http:"}
    response = client.post(perform_launch(lms, client, "john", "choose").wsgi_request.path, {"cancel": ""})
    assert parse_csp(response) == site_policy | {"form-action": "https: http:"}
