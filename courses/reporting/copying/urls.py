from django.urls import path

from courses.reporting.copying import views

urlpatterns = [
    path("c/<slug:course>/teach/copying/", views.start_report, name="copying"),
    path("c/<slug:course>/teach/copying/<id:pk>/", views.show_report, name="copying_report"),
    path(
        "c/<slug:course>/teach/copying/compare/<id:first>/<id:second>/", views.compare_submissions, name="copying_pair"
    ),
]
