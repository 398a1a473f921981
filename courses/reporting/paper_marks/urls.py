from django.urls import path

from courses.reporting.paper_marks import views

PREFIX = "c/<slug:course>/teach/gradebook/marks/<id:pk>/"

urlpatterns = [
    path(PREFIX, views.enter_marks, name="paper_marks"),
    path(f"{PREFIX}template.csv", views.download_template, name="paper_marks_template"),
    path(f"{PREFIX}import/", views.upload_marks, name="paper_marks_import"),
    path(f"{PREFIX}confirm/", views.confirm_marks, name="paper_marks_confirm"),
]
