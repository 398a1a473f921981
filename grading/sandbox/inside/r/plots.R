# Records each page that the code draws: its image, and the points and lines on it in data coordinates.

plot_state <- new.env()

POINT_GEOMS <- "GeomPoint"
LINE_GEOMS <- c("GeomPath", "GeomSmooth")
POINT_TYPES <- c("p", "b", "o")
LINE_TYPES <- c("l", "b", "o", "c", "s", "S")

reset_plots <- function(draw) {
  plot_state$draw <- draw
  plot_state$pages <- list()
  plot_state$devices <- list()
  plot_state$devices_opened <- 0
  # Otherwise ggsave() would draw a warm-up plot.
  if (isNamespaceLoaded("ggplot2")) ggplot2::set_last_plot(NULL)
}

open_device <- function(...) {
  previous_device <- grDevices::dev.cur()
  plot_state$devices_opened <- plot_state$devices_opened + 1
  pattern <- file.path(tempdir(), paste0(".plot-", plot_state$devices_opened, "-%d.png"))
  if (plot_state$draw) try_silently(grDevices::png(pattern, width = 700, height = 500, res = 100, type = "cairo"))
  # An R without cairo renders no image, which must not cost the learner the mark.
  if (grDevices::dev.cur() == previous_device) grDevices::pdf(NULL, width = 7, height = 5)
  plot_state$devices[[get_device_name()]] <- list(pattern = pattern, pages = 0)
  invisible()
}

get_device_name <- function() as.character(grDevices::dev.cur())

# A plot sent to a file or a window is shown like any other.
create_device_overrides <- function() {
  devices <- c("png", "jpeg", "pdf", "svg", "x11", "X11", "windows", "quartz")
  sapply(devices, function(name) function(...) open_device(), simplify = FALSE)
}

start_page <- function() {
  name <- get_device_name()
  page <- list2env(list(points = list(), lines = list()))
  device <- plot_state$devices[[name]]
  # ggsave() opens a device of its own, which may take the number of one of ours that was closed.
  if (!is.null(device) && identical(attr(.Device, "filepath"), device$pattern)) {
    plot_state$devices[[name]]$pages <- device$pages + 1
    page$file <- sprintf(device$pattern, device$pages + 1)
  }
  plot_state$page <- page
  if (length(plot_state$pages) < MAX_PLOTS) plot_state$pages <- c(plot_state$pages, page)
}

get_current_page <- function() {
  if (!length(plot_state$pages)) start_page()
  plot_state$page
}

record_series <- function(kind, x, y) {
  page <- get_current_page()
  if (length(x) == length(y) && 2 * length(x) <= MAX_CELLS) {
    page[[kind]] <- c(page[[kind]], list(list(x = as.double(x), y = as.double(y))))
  }
}

collect_plots <- function() {
  try(grDevices::graphics.off(), silent = TRUE)
  lapply(plot_state$pages, function(page) {
    has_image <- !is.null(page$file) && file.exists(page$file)
    png <- if (has_image) readBin(page$file, "raw", file.size(page$file))
    list(png = png, points = page$points, lines = page$lines)
  })
}

# Base graphics: plot(), points(), lines(), curve() and matplot() all draw through plot.xy().

record_xy <- function(xy, type) {
  if (any(type %in% POINT_TYPES)) record_series("points", xy$x, xy$y)
  if (any(type %in% LINE_TYPES)) record_series("lines", xy$x, xy$y)
}

record_abline <- function(intercept, slope, heights) {
  x <- graphics::grconvertX(0:1, "npc")
  is_linear <- !graphics::par("xlog") && !graphics::par("ylog")
  if (is_linear && length(intercept) && length(slope)) record_series("lines", x, intercept[1] + slope[1] * x)
  for (height in heights) record_series("lines", x, c(height, height))
}

# ggplot2: a built plot holds every layer's data after its statistic and its jitter.

record_ggplot <- function(built) {
  layers <- built$plot$layers
  for (panel in seq_along(built$layout$panel_params)) {
    scales <- built$layout$get_scales(panel)
    flipped <- inherits(built$layout$coord, "CoordFlip")
    view <- built$layout$panel_params[[panel]][[if (flipped) "y.range" else "x.range"]]
    for (index in seq_along(layers)) {
      data <- built$data[[index]]
      data <- data[data$PANEL == panel, , drop = FALSE]
      add <- function(kind, x, y) record_series(kind, invert_scale(scales$x, x), invert_scale(scales$y, y))
      geom <- layers[[index]]$geom
      if (inherits(geom, POINT_GEOMS)) add("points", data$x, data$y)
      if (inherits(geom, LINE_GEOMS)) for (line in split(data, data$group)) add("lines", line$x, line$y)
      if (inherits(geom, "GeomAbline")) {
        for (row in seq_len(nrow(data))) add("lines", view, data$intercept[row] + data$slope[row] * view)
      }
      if (inherits(geom, "GeomHline")) for (height in data$yintercept) add("lines", view, c(height, height))
    }
  }
}

invert_scale <- function(scale, values) {
  inverse <- scale$trans$inverse
  if (is.null(inverse)) values else inverse(values)
}

# A failure to record a plot must not prevent rendering it, and vice versa.
try_silently <- function(expression) try(suppressWarnings(expression), silent = TRUE)

# Swaps a package's function for another, also where it is attached.
replace_function <- function(package, name, replacement, compile = TRUE) {
  if (compile) replacement <- compiler::cmpfun(replacement)
  attached <- intersect(paste0("package:", package), search())
  for (target_env in c(asNamespace(package), lapply(attached, as.environment))) {
    unlockBinding(name, target_env)
    assign(name, replacement, envir = target_env)
    lockBinding(name, target_env)
  }
}

# Patches the base graphics function `name` to evaluate `recording` in its own frame after drawing.
record_after <- function(name, recording) {
  drawing <- get(name, asNamespace("graphics"))
  body(drawing) <- bquote({
    .(body(drawing))
    .(try_silently)(.(recording))
    invisible()
  })
  replace_function("graphics", name, drawing)
}

install_plot_hooks <- function() {
  options(device = open_device)
  setHook("before.plot.new", function() if (graphics::par("page")) start_page())
  setHook("grid.newpage", function() start_page())
  record_after("plot.xy", bquote(.(record_xy)(xy, type)))
  record_after("abline", bquote(.(record_abline)(a, b, h)))
  if (!isNamespaceLoaded("ggplot2")) return()
  build_gtable <- ggplot2::ggplot_gtable
  print_ggplot <- utils::getS3method("print", "ggplot", optional = TRUE)
  replace_function("ggplot2", "ggplot_gtable", function(data) {
    try_silently(record_ggplot(data))
    # Laying out takes most of the time, and only the image needs it. The server's warm-up runs must exercise it.
    if (!plot_state$draw && isTRUE(plot_state$is_warmed_up) && identical(sys.function(sys.parent()), print_ggplot)) {
      return(grid::nullGrob())
    }
    build_gtable(data)
  })
}
