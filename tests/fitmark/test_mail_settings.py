import datetime
import ipaddress
import ssl

import pytest
from aiosmtpd.smtp import AuthResult
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from courses.mail.delivery import send_mail
from fitmark.diagnostics import check_mail_server
from fitmark.environment import InvalidSettingError
from fitmark.mail_settings import read_mail_settings
from tests.support.mail import SENDER, SITE_URL, configure_mail, serve_mailbox

VARIABLES = {"FITMARK_SMTP_URL": "smtp://mail.example.edu", "FITMARK_MAIL_FROM": SENDER, "FITMARK_URL": SITE_URL}


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("FITMARK_URL", "", "also needs FITMARK_URL"),
        ("FITMARK_MAIL_FROM", "", "also needs FITMARK_MAIL_FROM"),
        ("FITMARK_SMTP_URL", "", "also needs FITMARK_SMTP_URL"),
        ("FITMARK_MAIL_FROM", "stats", "must be one address"),
        ("FITMARK_MAIL_FROM", "a@example.edu, b@example.edu", "must be one address"),
        ("FITMARK_MAIL_FROM", "a@example.edu\nBcc: b@example.edu", "must be one address"),
        ("FITMARK_SMTP_URL", "mail.example.edu:587", "must start with smtp://"),
        ("FITMARK_SMTP_URL", "smtp://user:hunter2/x@mail.example.edu", "percent-encode"),
        ("FITMARK_SMTP_URL", "smtp://user@mail.example.edu", "both a user and a password"),
        ("FITMARK_SMTP_URL", "smtp+plain://user:hunter2@mail.example.edu", "unencrypted"),
    ],
)
def test_read_mail_settings_names_the_bad_variable(name, value, expected):
    with pytest.raises(InvalidSettingError, match=expected) as error:
        read_mail_settings(VARIABLES | {name: value})
    assert "hunter2" not in str(error.value)


@pytest.fixture
def certificate_path(tmp_path):
    """A PEM file with a self-signed certificate for 127.0.0.1, and its key."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name = x509.Name.from_rfc4514_string("CN=test")
    certificate = (
        x509.CertificateBuilder(
            name, name, key.public_key(), 1, now - datetime.timedelta(1), now + datetime.timedelta(1)
        )
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    path = tmp_path / "server.pem"
    path.write_bytes(
        certificate.public_bytes(pem)
        + key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    return path


@pytest.mark.filterwarnings("ignore:Session.login_data is deprecated")
@pytest.mark.parametrize(("scheme", "option"), [("smtp", "tls_context"), ("smtps", "ssl_context")])
def test_tls_and_the_password_are_verified(settings, monkeypatch, certificate_path, scheme, option):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate_path)

    def authenticate(server, session, envelope, mechanism, credentials):
        return AuthResult(success=tuple(credentials) == (b"stats@example.edu", b"p/ss"), handled=False)

    with serve_mailbox(**{option: context}, authenticator=authenticate, auth_require_tls=scheme == "smtp") as mailbox:
        url = f"{scheme}://stats%40example.edu:p%2Fss@127.0.0.1:{mailbox.port}"
        configure_mail(settings, url)
        assert "CERTIFICATE_VERIFY_FAILED" in check_mail_server().text
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate_path))
        assert (check_mail_server().level, mailbox.messages) == ("ok", [])
        assert send_mail("ada@example.edu", "ทดสอบ", ["Işık"])
        assert (mailbox.messages[0]["Subject"], mailbox.messages[0].get_content().strip()) == ("ทดสอบ", "Işık")
        configure_mail(settings, url.replace("p%2Fss", "wrong"))
        assert "535" in check_mail_server().text


def test_smtp_does_not_fall_back_to_plain_text(settings):
    with serve_mailbox() as mailbox:
        configure_mail(settings, f"smtp://127.0.0.1:{mailbox.port}")
        finding = check_mail_server()
    assert finding.level == "error"
    assert "STARTTLS" in finding.text
