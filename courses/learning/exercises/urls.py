from django.urls import include, path

from courses.learning.exercises import code_runs, exercise_views, views

# Templates append these suffixes to an exercise's URL.
exercise_patterns = [
    path("", exercise_views.show_exercise, name="exercise"),
    path("submit/", views.submit_view, name="submit"),
    path("history/", views.show_history, name="history"),
    path("reading/", exercise_views.preview_answers, name="reading"),
    path("run/", exercise_views.run_exercise_code, name="run"),
    path("hint/", exercise_views.show_hint, name="hint"),
    path("solution/", exercise_views.show_solution, name="solution"),
    path("another/", exercise_views.switch_variant, name="another_variant"),
    path("data/<name:name>/", exercise_views.show_variant_data, name="variant_data"),
    path("data/<name:name>.csv", exercise_views.show_variant_data, {"download": True}, name="variant_csv"),
]

urlpatterns = [
    path("c/<slug:course>/exercises/<id:pk>/", include(exercise_patterns)),
    path("c/<slug:course>/submissions/<id:pk>/", views.show_submission, name="submission"),
    path("c/<slug:course>/submissions/<id:pk>/verdict/", views.poll_verdict, name="verdict"),
    path("c/<slug:course>/runs/<id:pk>/", code_runs.poll_run_result, name="run_result"),
]
