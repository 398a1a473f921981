"""Code that runs in a benchmark site's processes: baseline views, instrumentation and data set-up."""
