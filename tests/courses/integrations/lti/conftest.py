from tests.support.lti_launch import link, lms

__all__ = ["link", "lms"]
