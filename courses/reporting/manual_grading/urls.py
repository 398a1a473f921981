from django.urls import path

from courses.reporting.manual_grading import views

urlpatterns = [
    path("c/<slug:course>/teach/written/", views.show_grading_queue, name="written_queue"),
    path("c/<slug:course>/teach/written/<id:pk>/", views.grade_answer, name="written_answer"),
]
