from fitmark.settings import *  # noqa: F403
from fitmark.settings import MIDDLEWARE

ROOT_URLCONF = "benchmarks.inside.urls"
MIDDLEWARE = ["benchmarks.inside.middleware.instrumentation_middleware", *MIDDLEWARE]
