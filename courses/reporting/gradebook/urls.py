from django.urls import path

from courses.reporting.gradebook import views

urlpatterns = [
    path("c/<slug:course>/teach/gradebook/", views.show_gradebook, name="gradebook"),
    path("c/<slug:course>/teach/gradebook/export/", views.list_exports, name="exports"),
    path("c/<slug:course>/teach/gradebook/export/<slug:name>/", views.download_export, name="export"),
    path("c/<slug:course>/teach/gradebook/<id:pk>/", views.show_learner_report, name="learner_report"),
    path("c/<slug:course>/teach/gradebook/<id:pk>/work/", views.show_score_detail, name="work"),
    path("c/<slug:course>/teach/gradebook/submissions/<id:pk>/", views.show_staff_submission, name="staff_submission"),
]
