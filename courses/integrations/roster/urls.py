from django.urls import include, path

from courses.integrations.roster import import_views, link_views, views

roster_patterns = [
    path("", views.show_roster, name="roster"),
    path("add/", views.edit_enrolment, name="new_person"),
    path("<id:pk>/", views.edit_enrolment, name="person"),
    path("<id:pk>/delete/", views.delete_enrolment, name="delete_person"),
    path("<id:pk>/link/", link_views.issue_personal_link, name="personal_link"),
    path("links/", link_views.issue_class_links, name="class_links"),
    path("match/", views.match_learner, name="roster_match"),
    path("import/", import_views.upload_class_list, name="roster_import"),
    path("import/confirm/", import_views.confirm_import, name="roster_confirm"),
]

urlpatterns = [
    path("c/<slug:course>/teach/roster/", include(roster_patterns)),
    path("welcome/<slug:token>/", link_views.follow_link, name="follow_link"),
]
