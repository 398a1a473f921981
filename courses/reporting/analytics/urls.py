from django.urls import path

from courses.reporting.analytics import views

urlpatterns = [
    path("c/<slug:course>/teach/", views.show_overview, name="overview"),
    path("c/<slug:course>/teach/stuck/", views.list_stuck_learners, name="stuck"),
    path("c/<slug:course>/teach/exercises/", views.list_exercise_reports, name="exercise_reports"),
    path("c/<slug:course>/teach/exercises/<id:pk>/", views.show_exercise_report, name="exercise_report"),
]
