from django.urls import path

from courses.authoring.importing import views

urlpatterns = [
    path("new-course/import/", views.import_as_course, name="import_as_course"),
    path("c/<slug:course>/teach/content/import/", views.import_into_course, name="import_bank"),
]
