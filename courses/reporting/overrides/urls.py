from django.urls import path

from courses.reporting.overrides import views

urlpatterns = [
    path("c/<slug:course>/teach/gradebook/<id:pk>/override/", views.edit_override, name="override"),
    path("c/<slug:course>/teach/exercises/<id:pk>/drop/", views.drop_exercise, name="drop"),
    path("c/<slug:course>/teach/audit/", views.show_audit_trail, name="audit"),
]
