from django.urls import path

from courses.authoring.writing import copy_views, views

CONTENT = "c/<slug:course>/teach/content"

urlpatterns = [
    path(f"{CONTENT}/edit/", views.edit_file, name="edit_file"),
    path(f"{CONTENT}/preview/", views.preview_file, name="preview_file"),
    path(f"{CONTENT}/text/<slug:lesson>/", views.edit_lesson, name="edit_lesson"),
    path(f"{CONTENT}/read/<slug:lesson>/", views.read_draft, name="read_draft"),
    path(f"{CONTENT}/copy/<slug:lesson>/", copy_views.copy_from_course, name="copy_exercises"),
]
