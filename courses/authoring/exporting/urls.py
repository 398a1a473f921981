from django.urls import path

from courses.authoring.exporting import views

urlpatterns = [
    path("c/<slug:course>/teach/content/export/", views.request_bank, name="export_bank"),
    path("c/<slug:course>/teach/assignments/<id:pk>/papers/", views.request_papers, name="export_papers"),
    path("c/<slug:course>/teach/exported/", views.list_exports, name="export_files"),
    path("c/<slug:course>/teach/exported/<id:pk>/", views.download_export, name="export_file"),
]
