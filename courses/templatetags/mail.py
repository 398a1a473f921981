from django import template

from courses.mail.delivery import is_mail_enabled

register = template.Library()
register.simple_tag(is_mail_enabled)
