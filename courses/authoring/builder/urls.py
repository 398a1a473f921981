from django.urls import path

from courses.authoring.builder import data_views, views

LESSON = "c/<slug:course>/teach/content/build/<slug:lesson>"

urlpatterns = [
    path("c/<slug:course>/teach/content/tables/<path:path>", data_views.edit_data_file, name="build_data"),
    path(f"{LESSON}/", views.show_sources, name="build_sources"),
    path(f"{LESSON}/exercises/", views.create_exercise, name="new_exercise"),
    path(f"{LESSON}/exercises/<name:exercise>/", views.edit_exercise, name="edit_exercise"),
    path(f"{LESSON}/entries/", views.save_entries, name="save_entries"),
    path(f"{LESSON}/questions/", views.change_questions, name="change_questions"),
    path(f"{LESSON}/preview/", views.compute_preview, name="preview_entry"),
]
