from django.urls import path

from courses.learning.regrade_requests import views

urlpatterns = [
    path("c/<slug:course>/requests/", views.list_own_requests, name="own_regrade_requests"),
    path("c/<slug:course>/submissions/<id:pk>/request/", views.request_regrade, name="request_regrade"),
]
