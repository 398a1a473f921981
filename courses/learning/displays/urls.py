from django.urls import path

from courses.learning.displays import views

urlpatterns = [
    path("c/<slug:course>/displays/<slug:lesson>/<name:name>.svg", views.serve_figure, name="display_figure"),
    path("c/<slug:course>/displays/<slug:lesson>/<name:name>/matrix", views.show_design_matrix, name="display_matrix"),
    path("c/<slug:course>/displays/<slug:lesson>/<name:name>/file", views.serve_image, name="display_picture"),
]
