from allauth.account import views as account
from django.urls import include, path

from courses import urls as course_urls
from courses.learning.accounts import mail_views
from courses.operations.rate_limits import limit_rate

# allauth's pages for addresses and password resets are left out: they send mail within the request.
accounts = [
    path("login/", limit_rate(account.login, "wrong password", only_failed_sign_ins=True), name="account_login"),
    path("logout/", account.logout, name="account_logout"),
    path("signup/", limit_rate(account.signup, "sign-up"), name="account_signup"),
    path("inactive/", account.account_inactive, name="account_inactive"),
    path("password/change/", account.password_change, name="account_change_password"),
    path("password/set/", account.password_set, name="account_set_password"),
    path("password/reset/", limit_rate(mail_views.request_reset, "password reset"), name="request_reset"),
    path("password/reset/<id:pk>/<slug:token>/", mail_views.follow_reset_link, name="follow_reset_link"),
    path("oidc/", include("courses.integrations.oidc.urls")),
]

urlpatterns = [
    path("accounts/", include(accounts)),
    path("", include(course_urls)),
]
