"""Confirming an address and resetting a password. GET never consumes a link, because mail clients prefetch URLs."""

from functools import wraps
from typing import Any, cast

from django.conf import settings
from django.contrib import auth, messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from courses.accounts.forms import PasswordForm
from courses.accounts.models import MailAddress, User
from courses.enrolment.access import View
from courses.learning.accounts.forms import AddressForm, ResetRequestForm
from courses.mail import addresses
from courses.mail.account_jobs import get_resettable_users, request_password_reset
from courses.mail.delivery import is_mail_enabled
from courses.mail.tokens import CONFIRMATION_TOKENS, RESET_TOKENS
from grading.core.languages import get_language


def require_mail(view: View) -> View:
    @never_cache
    @wraps(view)
    def wrapper(request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
        if not is_mail_enabled():
            raise Http404
        return view(request, **kwargs)

    return wrapper


@require_mail
@login_required
def edit_address(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    form = AddressForm(request, user, request.POST or None)
    if form.is_valid():
        try:
            if "remove" in request.POST:
                addresses.remove_address(user)
            else:
                addresses.request_confirmation(user, form.cleaned_data["address"], get_language())
        except ValidationError as error:
            form.add_error(None, error)
        else:
            return redirect("courses:mail_address")
    context = {"form": form, "address": MailAddress.objects.filter(user=user).first()}
    return render(request, "courses/accounts/address.html", context)


@require_mail
@login_required
def follow_confirmation_link(request: HttpRequest, token: str) -> HttpResponse:
    """Needs the account's own session, so that the owner of an address cannot confirm it for a stranger by mistake."""
    user = addresses.get_pending_users().filter(username=request.user.get_username()).first()
    if user is None or not CONFIRMATION_TOKENS.check_token(user, token):
        return render(request, "courses/accounts/link_expired.html", status=410)
    if request.method != "POST":
        return render(request, "courses/accounts/confirm_address.html", {"address": user.mail_address.pending})
    addresses.confirm_address(user, user.mail_address.pending)
    messages.success(request, _("Your address is confirmed."))
    return redirect("courses:mail_address")


@require_mail
def request_reset(request: HttpRequest) -> HttpResponse:
    form = ResetRequestForm(request.POST or None)
    if not form.is_valid():
        return render(request, "courses/accounts/request_reset.html", {"form": form})
    request_password_reset(form.cleaned_data["identifier"], get_language())
    messages.success(request, _("If that account has a confirmed address, a link is on its way. It works for an hour."))
    return redirect("request_reset")


@require_mail
def follow_reset_link(request: HttpRequest, pk: int, token: str) -> HttpResponse:
    users = get_resettable_users().filter(pk=pk)
    user = users.first()
    if user is None or not RESET_TOKENS.check_token(user, token):
        return render(request, "courses/accounts/link_expired.html", status=410)
    form = PasswordForm(user, request.POST or None)
    if not form.is_valid():
        return render(request, "courses/accounts/reset_password.html", {"form": form, "username": user.username})
    with transaction.atomic():
        # Checked again under the lock, so that only one of two concurrent requests uses the link.
        if not RESET_TOKENS.check_token(users.select_for_update(of=["self"], no_key=True).first(), token):
            return render(request, "courses/accounts/link_expired.html", status=410)
        form.save()
    auth.login(request, user, settings.AUTHENTICATION_BACKENDS[0])
    messages.success(request, _("You are signed in as %(username)s.") % {"username": user.username})
    return redirect("courses:home")
