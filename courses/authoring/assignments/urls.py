from django.urls import path

from courses.authoring.assignments import live, views

urlpatterns = [
    path("c/<slug:course>/teach/assignments/", views.list_assignments, name="assignments"),
    path("c/<slug:course>/teach/assignments/new/", views.edit_assignment, name="new_assignment"),
    path("c/<slug:course>/teach/assignments/<id:pk>/", views.edit_assignment, name="edit_assignment"),
    path("c/<slug:course>/teach/assignments/<id:pk>/delete/", views.delete_assignment_view, name="delete_assignment"),
    path("c/<slug:course>/teach/assignments/<id:pk>/extensions/", views.edit_extensions, name="extensions"),
    path("c/<slug:course>/teach/assignments/<id:pk>/live/", live.show_live_page, name="live_exam"),
    path("c/<slug:course>/teach/assignments/<id:pk>/live/time/", live.add_exam_time, name="add_exam_time"),
]
