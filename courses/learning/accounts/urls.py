from django.urls import path

from courses.learning.accounts import mail_views, views

urlpatterns = [
    path("account/", views.edit_account, name="account"),
    path("account/language/", views.set_language, name="set_language"),
    path("account/code-language/", views.set_code_language, name="set_code_language"),
    path("account/email/", mail_views.edit_address, name="mail_address"),
    path("account/email/<slug:token>/", mail_views.follow_confirmation_link, name="confirm_address"),
]
