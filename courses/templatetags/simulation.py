from django import template

from courses.operations.simulation.jobs import is_simulating

register = template.Library()
register.filter("is_simulating", is_simulating)
