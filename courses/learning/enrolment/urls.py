from django.urls import path

from courses.learning.enrolment import views

urlpatterns = [
    path("", views.show_home, name="home"),
    path("join/", views.join_course, name="join"),
]
