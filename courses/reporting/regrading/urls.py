from django.urls import path

from courses.reporting.regrading import views

urlpatterns = [
    path("c/<slug:course>/teach/remarking/", views.regrades_view, name="remarking"),
    path("c/<slug:course>/teach/remarking/<id:pk>/", views.show_regrade, name="remarking_round"),
    path("c/<slug:course>/teach/remarking/<id:pk>/decide/", views.update_regrade, name="remarking_decide"),
]
