import base64

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import translation
from django.utils.translation import gettext as _
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_safe

from courses.content.displays.html import FIGURE_SIZES, MAX_FORMULA_LENGTH, build_grid_context, compute_figure_version
from courses.content.displays.schemas import EXERCISE_IMAGE_PREFIX, Chart, FormulaExplorer, Picture, deserialize_display
from courses.content.displays.svg import render_svg
from courses.content.models import Course, StoredDisplay, StoredFigure
from courses.enrolment.access import public_course_view
from courses.enrolment.models import Enrolment
from grading.core.languages import get_language
lazy from courses.content.displays.design_grids import build_design_grid
lazy from glmkit import GlmError
lazy from grading.kinds.formula.errors import format_error

# An SVG opened directly is a document, and an author's may contain a script.
IMAGE_CSP = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; font-src data:; sandbox"


@require_safe
@gzip_page
@public_course_view
def serve_figure(
    request: HttpRequest, course: Course, enrolment: Enrolment | None, lesson: str, name: str
) -> HttpResponse:
    display = _get_display_or_404(course, enrolment, lesson, name)
    chart, size = deserialize_display(display.body), request.GET.get("size", "wide")
    language = request.GET.get("language", get_language())
    if not isinstance(chart, Chart) or size not in FIGURE_SIZES or language not in dict(settings.LANGUAGES):
        raise Http404
    with translation.override(language):
        version = compute_figure_version(chart, display.digest)
        svg = _get_or_render_svg(display, chart, size, version)
    return _create_image_response(request, svg.encode(), "image/svg+xml; charset=utf-8", version)


@require_safe
@public_course_view
def serve_image(
    request: HttpRequest, course: Course, enrolment: Enrolment | None, lesson: str, name: str
) -> HttpResponse:
    display = _get_display_or_404(course, enrolment, lesson, name)
    if not isinstance(stored := deserialize_display(display.body), Picture):
        raise Http404
    return _create_image_response(request, base64.b64decode(stored.base64), stored.media_type, display.digest[:16])


@require_safe
@public_course_view
def show_design_matrix(
    request: HttpRequest, course: Course, enrolment: Enrolment | None, lesson: str, name: str
) -> HttpResponse:
    """The formula explorer's endpoint. It allows anonymous access, so rows are fixed and formula length is limited."""
    explorer = deserialize_display(_get_display_or_404(course, enrolment, lesson, name).body)
    if not isinstance(explorer, FormulaExplorer):
        raise Http404
    context = _build_explorer_context(request.GET.get("formula", ""), explorer)
    return render(request, "courses/displays/matrix.html", context | {"id": f"display-{name}"})


def _get_display_or_404(course: Course, enrolment: Enrolment | None, lesson: str, name: str) -> StoredDisplay:
    displays = StoredDisplay.objects.filter(lesson__course=course, lesson__slug=lesson, lesson__is_retired=False)
    displays = displays.exclude(name__startswith=EXERCISE_IMAGE_PREFIX)
    return get_object_or_404(
        displays if enrolment and enrolment.is_staff else displays.filter(lesson__is_draft=False), name=name
    )


def _create_image_response(request: HttpRequest, content: bytes, media_type: str, version: str) -> HttpResponse:
    cache_control = (
        "private, max-age=31536000, immutable" if request.GET.get("edition") == version else "private, no-cache"
    )
    headers = {"Cache-Control": cache_control, "Content-Security-Policy": IMAGE_CSP}
    return HttpResponse(content, content_type=media_type, headers=headers)


def _get_or_render_svg(display: StoredDisplay, chart: Chart, size: str, version: str) -> str:
    svg = display.figures.filter(edition=f"{size} {version}").values_list("svg", flat=True).first()
    if svg is None:
        svg = render_svg(chart, *FIGURE_SIZES[size])
        stored_figure = StoredFigure(display=display, edition=f"{size} {version}", svg=svg)
        StoredFigure.objects.bulk_create([stored_figure], ignore_conflicts=True)
    return svg


def _build_explorer_context(formula: str, explorer: FormulaExplorer) -> dict[str, object]:
    if len(formula) > MAX_FORMULA_LENGTH:
        return {"problem": _("Keep the formula within %(limit)d characters.") % {"limit": MAX_FORMULA_LENGTH}}

    try:
        grid = build_design_grid(formula, explorer.rows)
    except GlmError as error:
        return {"problem": format_error(error)}
    return build_grid_context(grid)
