"""HTTP client for a platform's LTI services. Every failure raises ServiceError."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urljoin, urlsplit

import requests
from django.core.cache import caches
from pydantic import ValidationError
from pylti1p3.exception import LtiServiceException
from pylti1p3.service_connector import ServiceConnector

from courses.common.fingerprints import compute_fingerprint
from courses.integrations.lti.keys import build_registration, get_validity_claims
from courses.integrations.lti.messages import SCORE_SCOPE, format_first_error
from courses.integrations.lti.models import Platform

TIMEOUT_SECONDS = 15.0
MAX_PAGE_COUNT = 2000


class ServiceError(Exception):
    """`is_platform_wide` means that requests for other learners would also fail."""

    def __init__(self, message: str, is_platform_wide: bool = True, retry_after_seconds: int = 0) -> None:
        super().__init__(message)
        self.is_platform_wide = is_platform_wide
        self.retry_after_seconds = retry_after_seconds


class Session(requests.Session):
    """Adds a timeout, which pylti1p3 omits, and disables redirects, which could leak credentials."""

    def request(self, *args: Any, **kwargs: Any) -> requests.Response:
        self.headers["User-Agent"] = "Fitmark"
        kwargs.update(timeout=TIMEOUT_SECONDS, allow_redirects=False)
        return super().request(*args, **kwargs)


def _build_response_error(response: requests.Response, is_platform_wide: bool = False) -> ServiceError:
    status, retry_after = response.status_code, response.headers.get("Retry-After", "")
    # Moodle puts its reason in the status line, with an empty JSON array as the body.
    body = response.content[:300].decode(errors="replace").removeprefix("[]")
    detail = " ".join(f"{(response.reason or '')[:300]} {body}".replace("\0", "").split())
    return ServiceError(
        f"{response.url} answered {status} {detail}".strip(),
        # Moodle answers 500 for a single locked grade. An outage behind a proxy is 502 or above.
        is_platform_wide=is_platform_wide or status > 500 or status in (401, 408, 429),
        retry_after_seconds=int(retry_after) if retry_after.isdecimal() and len(retry_after) < 6 else 0,
    )


@contextmanager
def convert_request_errors(url: str) -> Iterator[None]:
    try:
        yield
    except LtiServiceException as error:
        raise _build_response_error(error.response, is_platform_wide=True) from error
    except ValidationError as error:
        raise ServiceError(f"{url} answered with something unexpected ({format_first_error(error)})") from error
    except requests.Timeout as error:
        raise ServiceError(f"{url} did not answer within {TIMEOUT_SECONDS:g} seconds") from error
    except (requests.JSONDecodeError, KeyError, TypeError) as error:
        raise ServiceError(f"{url} did not answer with the JSON that LTI requires") from error
    except requests.RequestException as error:
        raise ServiceError(f"{url} could not be reached ({type(error).__name__})") from error


def fetch_key_set(platform: Platform) -> list[Any]:
    with Session() as session, convert_request_errors(platform.key_set_url):
        response = session.get(platform.key_set_url)
        if response.status_code != 200:
            raise _build_response_error(response)
        return list(response.json()["keys"])


class ServiceClient(ServiceConnector):
    """pylti1p3 obtains the tokens. Its pagination is not used, because it stops silently at an unquoted rel=next."""

    def __init__(self, platform: Platform, session: Session) -> None:
        super().__init__(build_registration(platform), session)
        self._platform, self._session = platform, session

    def fetch_pages(self, url: str, scope: str, media_type: str) -> Iterator[Any]:
        origin, visited_urls = urlsplit(url)[:2], set[str]()
        while url not in visited_urls and len(visited_urls) < MAX_PAGE_COUNT:
            visited_urls.add(url)
            response = self._send_authorized_request("GET", url, scope, {"Accept": media_type})
            with convert_request_errors(url):
                page = response.json()
            yield page
            if "next" not in response.links:
                return
            url = urljoin(url, response.links["next"]["url"])
            if urlsplit(url)[:2] != origin:
                raise ServiceError(f"{response.url} names a next page on another host")
        raise ServiceError(f"The pages of {url} never end")

    def post_score(self, line_item_url: str, score: dict[str, Any]) -> None:
        # Moodle's line item URLs have a query string, which must follow the path.
        url = urlsplit(line_item_url)
        scores_url = url._replace(path=f"{url.path.rstrip('/')}/scores").geturl()
        self._send_authorized_request(
            "POST", scores_url, SCORE_SCOPE, {"Content-Type": "application/vnd.ims.lis.v1.score+json"}, score
        )

    def _send_authorized_request(
        self, method: str, url: str, scope: str, headers: dict[str, str], body: Any = None
    ) -> requests.Response:
        for _ in range(2):
            with convert_request_errors(self._platform.token_url):
                bearer = {"Authorization": f"Bearer {self.get_access_token([scope])}"}
            with convert_request_errors(url):
                response = self._session.request(method, url, headers=headers | bearer, json=body)
            if response.status_code != 401:
                break
            caches["local"].delete(self._get_scope_key([scope]))
        if response.status_code >= 300:
            raise _build_response_error(response)
        return response

    def encode_jwt(self, message: Any, private_key: Any, headers: Any) -> str:
        return super().encode_jwt(message | get_validity_claims(), private_key, headers)

    def _get_scope_key(self, scopes: Any) -> str:
        # The library's key leaves out the client, and every hosted Canvas has the same issuer.
        key_parts = [self._platform.token_url, self._platform.client_id, *scopes]
        return f"lti-token:{compute_fingerprint(key_parts)}"

    def _get_cached_access_token(self, scope_key: str) -> str | None:
        return caches["local"].get(scope_key)

    def _cache_access_token(self, scope_key: str, access_token: str, expires_in: float) -> None:
        caches["local"].set(scope_key, access_token, max(0, float(expires_in) - 60))
