from django.urls import path

from courses.learning.exams import views

urlpatterns = [
    path("assignments/<id:pk>/start/", views.start_exam, name="start_exam"),
    path("assignments/<id:pk>/clock/", views.get_exam_clock, name="exam_clock"),
    path("assignments/<id:pk>/finish/", views.finish_exam_view, name="finish_exam"),
    path("exam-answers/<id:pk>/", views.save_exam_answers, name="save_exam_answers"),
]
