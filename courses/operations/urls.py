from django.urls import path

from courses.operations import views

urlpatterns = [
    path("status/", views.show_status, name="status"),
    path("status/retry/", views.retry_jobs, name="retry_jobs"),
    path("status/retry/<id:pk>/", views.retry_jobs, name="retry_job"),
    path("account/data/", views.download_personal_data, name="my_data"),
]
