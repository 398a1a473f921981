from django.urls import include, path

from courses.reporting.regrade_requests import views

patterns = [
    path("", views.show_queue, name="regrade_requests"),
    path("<id:pk>/", views.answer_request, name="regrade_request"),
    path("<id:pk>/accept/", views.accept_answer, name="accept_answer"),
    path("accepted/<id:pk>/withdraw/", views.withdraw_acceptance, name="withdraw_acceptance"),
]

urlpatterns = [path("c/<slug:course>/teach/requests/", include(patterns))]
