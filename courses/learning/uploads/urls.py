from django.urls import path

from courses.learning.uploads import file_views, views

urlpatterns = [
    path("c/<slug:course>/exercises/<id:pk>/upload/", views.upload_file, name="upload"),
    path("c/<slug:course>/exercises/<id:pk>/starter.<slug:suffix>", views.download_starter, name="starter"),
    path("c/<slug:course>/submissions/<id:pk>/files/<id:upload_id>/", file_views.download_file, name="submitted_file"),
    path(
        "c/<slug:course>/submissions/<id:pk>/files/<id:upload_id>/preview/",
        file_views.preview_file,
        name="submitted_file_preview",
    ),
]
