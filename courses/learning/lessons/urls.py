from django.urls import include, path

from courses.learning.exercises import data
from courses.learning.lessons import views

urlpatterns = [
    path("c/<slug:course>/", views.show_course, name="course"),
    path("c/<slug:course>/lessons/<slug:lesson>/", views.show_lesson, name="lesson"),
    path("c/<slug:course>/lessons/<slug:lesson>/run/", views.run_sample, name="run_sample"),
    path("c/<slug:course>/assignments/<id:pk>/", views.show_assignment, name="assignment"),
    path("c/<slug:course>/", include("courses.learning.exams.urls")),
    path("c/<slug:course>/data/<name:name>/", data.show_data, name="data_page"),
    path("c/<slug:course>/data/<name:name>.csv", data.download_data, name="dataset"),
]
