"""Views that issue and redeem one-time links."""

from collections.abc import Iterator
from typing import cast

from django.conf import settings
from django.contrib import auth, messages
from django.core.exceptions import ValidationError
from django.db import IntegrityError
from django.db.models import F, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from courses.accounts.forms import PasswordForm
from courses.accounts.models import User
from courses.common.downloads import build_download_response
from courses.common.external_urls import build_public_url
from courses.common.spreadsheets import IDENTITY_HEADINGS, serialize_csv
from courses.enrolment.access import course_view
from courses.enrolment.models import Enrolment, Role
from courses.integrations.roster import links
from courses.integrations.roster.link_forms import NewAccountForm
from courses.integrations.roster.link_mail import enqueue_link_mails, get_queued_enrolment_ids
from courses.integrations.roster.models import SignInLink
from courses.integrations.roster.services import get_unclaimed_enrolments
from courses.mail.addresses import confirm_address, remove_address


@course_view(Role.INSTRUCTOR)
@require_POST
def issue_personal_link(request: HttpRequest, actor: Enrolment, pk: int) -> HttpResponse:
    enrolment = get_object_or_404(actor.course.enrolments, pk=pk)
    if "mail" in request.POST:
        _report_queued_mail(request, enqueue_link_mails(actor.course.enrolments.filter(pk=pk), actor))
        return redirect("courses:person", actor.course.slug, pk)
    try:
        [(link, token)] = links.create_links([enrolment], actor)
    except ValidationError as error:
        messages.error(request, error.messages[0])
        return redirect("courses:person", actor.course.slug, pk)
    context = {"enrolment": actor, "member": enrolment, "link": link, "link_url": _build_link_url(request, token)}
    return render(request, "courses/roster/link.html", context)


@course_view(Role.INSTRUCTOR)
def issue_class_links(request: HttpRequest, actor: Enrolment) -> HttpResponse:
    # Staff links are issued individually, because a file for the whole class is easily forwarded.
    unclaimed_learners = get_unclaimed_enrolments(actor.course).filter(role=Role.LEARNER).order_by("section", "name")
    without_link = unclaimed_learners.exclude(
        Q(link__sent_to="") | Q(link__sent_to__iexact=F("email")), link__expires_at__gt=timezone.now()
    )
    if request.method != "POST":
        context = {
            "enrolment": actor,
            "unclaimed_count": unclaimed_learners.count(),
            "unlinked_count": without_link.count(),
            "mailable_count": without_link.exclude(email="").count(),
            "queued_count": unclaimed_learners.filter(pk__in=get_queued_enrolment_ids()).count(),
        }
        return render(request, "courses/roster/class_links.html", context | {"days": links.SIGN_IN_LINK_LIFETIME.days})
    if "mail" in request.POST:
        recipients = unclaimed_learners if request.POST["mail"] == "all" else without_link
        _report_queued_mail(request, enqueue_link_mails(recipients, actor))
        return redirect("courses:class_links", actor.course.slug)
    selected = list(unclaimed_learners if "all" in request.POST else without_link)
    if not selected:
        messages.warning(request, _("Everybody has a link already. If the file is lost, replace them all."))
        return redirect("courses:class_links", actor.course.slug)

    def generate_rows() -> Iterator[list[str]]:
        yield [*IDENTITY_HEADINGS, "Link", "Expires"]
        for link, token in links.create_links(selected, actor):
            enrolment, expires = link.enrolment, f"{timezone.localtime(link.expires_at):%Y-%m-%d %H:%M %Z}"
            yield [
                enrolment.name,
                enrolment.student_id,
                enrolment.email,
                enrolment.section,
                _build_link_url(request, token),
                expires,
            ]

    content = serialize_csv(generate_rows()).encode("utf-8-sig")  # without a BOM, Excel assumes "ANSI"
    return build_download_response(f"{actor.course.slug}-links.csv", content)


@never_cache
def follow_link(request: HttpRequest, token: str) -> HttpResponse:
    """GET does not consume the link, because mail clients prefetch URLs."""
    link = links.find_valid_link(token)
    if link is None:
        return render(request, "courses/roster/link_gone.html", status=410)
    enrolment = link.enrolment
    form_data = request.POST if request.method == "POST" else None
    form: PasswordForm | None = None
    rejection_reason = None
    if enrolment.user:
        form = PasswordForm(enrolment.user, form_data)
    elif request.user.is_authenticated:
        rejection_reason = links.get_attach_rejection_reason(enrolment, request.user)
    else:
        form = NewAccountForm(User(name=enrolment.name), form_data)
    if form_data is not None and (form is None or form.is_valid()):
        try:
            _redeem_and_sign_in(request, link, token, form)
        except ValidationError as error:
            rejection_reason = error.messages[0]
        except IntegrityError:
            rejection_reason = _("Somebody has just taken this username. Choose another.")
        else:
            return redirect("courses:course", enrolment.course.slug)
    context = {
        "member": enrolment,
        "form": form,
        "rejection_reason": rejection_reason,
        "is_first": link.account_id is None,
    }
    return render(request, "courses/roster/follow_link.html", context)


def _redeem_and_sign_in(request: HttpRequest, link: SignInLink, token: str, form: PasswordForm | None) -> None:
    with links.redeem_link(link, token) as enrolment:
        account = form.save() if form else cast(User, request.user)
        if link.account_id is None:
            links.attach_account(enrolment, account)
            if form and link.sent_to:
                confirm_address(account, link.sent_to)
        else:
            # Whoever had the old password may have added an address, and could reset the new one through it.
            remove_address(account)
    if form:
        auth.login(request, account, settings.AUTHENTICATION_BACKENDS[0])
    messages.success(request, _("You are signed in as %(username)s.") % {"username": account.username})


def _report_queued_mail(request: HttpRequest, count: int) -> None:
    if count:
        text = ngettext("%(count)s link will be sent by e-mail.", "%(count)s links will be sent by e-mail.", count)
        messages.success(request, text % {"count": count})
    else:
        messages.warning(
            request, _("No link was queued: it is on its way already, or too many were sent in the last hour.")
        )


def _build_link_url(request: HttpRequest, token: str) -> str:
    return build_public_url(request, reverse("courses:follow_link", args=[token]))
