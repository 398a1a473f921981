from django.urls import path

from courses.learning.review import views

urlpatterns = [
    path("c/<slug:course>/review/", views.show_review, name="review"),
]
