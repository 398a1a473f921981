from typing import cast

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest
from django.shortcuts import redirect, render
from django.utils import translation
from django.utils.translation import gettext as _
from django.views import i18n
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from courses.accounts.models import User
from courses.enrolment.models import UNLISTED_FILTER
from courses.learning.accounts.forms import AccountForm
from grading.kinds.code.programs import LANGUAGE_LABELS


@never_cache
@login_required
def edit_account(request: HttpRequest) -> HttpResponse:
    # A copy, so that a rejected name does not appear in the page header.
    user = User.objects.get(pk=cast(User, request.user).pk)
    form = AccountForm(request.POST or None, instance=user)
    if not form.is_valid():
        return render(request, "courses/accounts/account.html", {"form": form})
    form.save()
    # A learner cannot change a name that came from a roster or an LMS.
    user.enrolments.filter(UNLISTED_FILTER, lms_members=None, name=form.initial["name"]).update(name=user.name)
    response = redirect("courses:account")
    response.delete_cookie(settings.LANGUAGE_COOKIE_NAME)
    with translation.override(user.language or translation.get_language()):
        messages.success(request, _("Your settings are saved."))
    return response


@require_POST
def set_language(request: HttpRequest) -> HttpResponse:
    language = request.POST.get("language")
    if language not in dict(settings.LANGUAGES):
        return HttpResponseBadRequest()
    if request.user.is_authenticated:
        User.objects.filter(pk=request.user.pk).update(language=language)
    return i18n.set_language(request)


@require_POST
@login_required
def set_code_language(request: HttpRequest) -> HttpResponse:
    language = request.POST.get("language")
    if language not in LANGUAGE_LABELS:
        return HttpResponseBadRequest()
    User.objects.filter(pk=cast(User, request.user).pk).update(code_language=language)
    return HttpResponse(status=204)
