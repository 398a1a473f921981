from django.urls import path

from courses.integrations.lti import course_views, landing_views, launch_views, platform_views

urlpatterns = [
    path("lti/login/", launch_views.initiate_login, name="lti_login"),
    path("lti/launch/", launch_views.accept_launch, name="lti_launch"),
    path("lti/enter/<slug:ticket>/", launch_views.enter_site, name="lti_enter"),
    path("lti/frame/<slug:frame>/", launch_views.poll_frame_result, name="lti_frame"),
    path("lti/keys/", launch_views.serve_key_set, name="lti_keys"),
    path("lti/arrive/<slug:key>/", landing_views.complete_launch, name="lti_arrive"),
    path("lti/choose/<slug:key>/", landing_views.select_deep_links, name="lti_choose"),
    path("lti/canvas.json", platform_views.serve_canvas_configuration, name="lti_canvas"),
    path("lti/platforms/", platform_views.list_platforms, name="lms_platforms"),
    path("lti/platforms/new/", platform_views.edit_platform, name="new_lms_platform"),
    path("lti/platforms/<id:pk>/", platform_views.edit_platform, name="lms_platform"),
    path("lti/platforms/key/", platform_views.rotate_key, name="rotate_lti_key"),
    path("c/<slug:course>/teach/lms/", course_views.list_links, name="lms"),
    path("c/<slug:course>/teach/lms/<id:pk>/", course_views.change_link, name="change_lms_link"),
]
