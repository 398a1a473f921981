from django.urls import path

from courses.integrations.oidc import views

urlpatterns = [
    path("login/", views.start_sign_in, name="oidc_login"),
    path("callback/", views.handle_callback, name="oidc_callback"),
]
