from django.urls import path

from courses.authoring.editing import (
    correction_views,
    creation_views,
    deletion,
    draft_views,
    revision_views,
    settings_views,
    structure_views,
    views,
)

urlpatterns = [
    path("new-course/", creation_views.new_course_view, name="new_course"),
    path("new-course/<id:pk>/", revision_views.show_new_course_revision, name="new_course_revision"),
    path("c/<slug:course>/teach/content/", views.show_content, name="content"),
    path("c/<slug:course>/teach/content/corrections/", correction_views.check_key_corrections, name="key_corrections"),
    path("c/<slug:course>/teach/content/structure/", structure_views.edit_structure, name="edit_structure"),
    path("c/<slug:course>/teach/content/rename/<slug:lesson>/", structure_views.rename_item, name="rename_item"),
    path("c/<slug:course>/teach/content/upload/", structure_views.upload_file, name="upload_file"),
    path("c/<slug:course>/teach/content/changes/", draft_views.show_changes, name="draft_changes"),
    path("c/<slug:course>/teach/content/publish/", draft_views.publish_draft, name="publish_draft"),
    path("c/<slug:course>/teach/content/draft.zip", draft_views.download_draft, name="download_draft"),
    path("c/<slug:course>/teach/content/revisions/<id:pk>/", revision_views.show_revision, name="revision"),
    path("c/<slug:course>/teach/content/versions/<id:number>.zip", views.download_version, name="download_course"),
    path("c/<slug:course>/teach/settings/", settings_views.edit_course_settings, name="course_settings"),
    path("c/<slug:course>/teach/settings/delete/", deletion.delete_course, name="delete_course"),
]
