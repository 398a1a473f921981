# The one function that Python calls, with the name of a step and its arguments as text.
# The steps live under the base namespace, so nothing that the learner defines can mask a function that they use.
local(envir = new.env(parent = .BaseNamespaceEnv), {
  steps <- environment()

  # Loaded but not attached: library() is still needed, and takes no time. geom_smooth() always loads mgcv.
  # The rest of what library(tidyverse) loads is rarely used, and would take too much memory.
  PRELOADED <- c("MASS", "mgcv", "ggplot2", "broom", "dplyr", "forcats", "purrr", "readr", "stringr", "tidyr")

  # Tags a vector for conversion to a Python scalar.
  as_scalar <- function(value) if (!is.null(value)) structure(value[[1]], class = "one")

  start <- function(directory, max_cells, max_text_length) {
    steps$MAX_CELLS <- as.numeric(max_cells)
    steps$MAX_TEXT_LENGTH <- as.numeric(max_text_length)
    for (file in setdiff(list.files(directory, "[.]R$"), "driver.R")) sys.source(file.path(directory, file), steps)
    libraries <- .libPaths()
    packages <- .packages(all.available = TRUE)
    for (package in intersect(PRELOADED, packages)) requireNamespace(package, quietly = TRUE)
    install_console()
    install_plot_hooks()
    # Packages may be links into a store, and R's own directories links into /etc and /usr/share.
    readable <- c(libraries, list.files(libraries, full.names = TRUE), R.home(), R.home("share"))
    list(version = as_scalar(format(getRversion())), packages = packages[order(tolower(packages))], readable = readable)
  }

  # Byte-compiles and collects garbage before forking, so that each child need not.
  prepare_for_fork <- function() {
    for (name in ls(steps)) if (is.function(steps[[name]])) steps[[name]] <- compiler::cmpfun(steps[[name]])
    plot_state$is_warmed_up <- TRUE
    gc()
    NULL
  }

  clear_workspace <- function() rm(list = ls(globalenv(), all.names = TRUE), envir = globalenv())

  prepare <- function(seed, draw_plots, max_plots) {
    steps$MAX_PLOTS <- as.numeric(max_plots)
    clear_workspace()
    rm(list = ls("tables"), pos = "tables")
    steps$package_dataset <- ""
    set.seed(as.integer(seed))
    reset_plots(as.logical(draw_plots))
    NULL
  }

  # `...` names the columns that stay text even where they look like numbers.
  load_table <- function(name, text, ...) {
    classes <- if (...length()) vapply(c(...), function(column) "character", "") else NA
    store_table(name, suppressWarnings(utils::read.csv(
      text = text, check.names = FALSE, na.strings = c("", "NA"), encoding = "UTF-8", colClasses = classes
    )))
  }

  # The factor gets the levels in `...` that occur, and then any other values, such as the ids of resampled clusters.
  convert_to_factor <- function(name, column, is_ordered, ...) {
    table <- get(name, "tables")
    values <- table[[column]]
    if (is.null(values)) return(NULL)
    listed <- if (is.character(values)) c(...) else utils::type.convert(c(...), as.is = TRUE)
    levels <- c(listed[listed %in% values], sort(setdiff(values, listed)))
    table[[column]] <- factor(match(values, levels), seq_along(levels), levels, ordered = as.logical(is_ordered))
    store_table(name, table)
  }

  store_table <- function(name, table) {
    assign(name, table, envir = globalenv())
    # Many scripts start with rm(list = ls()), which this copy survives.
    assign(name, table, pos = "tables")
    NULL
  }

  collect_results <- function(...) {
    while (sink.number() > 0) sink()
    defined_names <- Filter(function(name) exists(name, globalenv(), inherits = FALSE), as.character(c(...)))
    values <- lapply(defined_names, function(name) serialize_value(get(name, globalenv())))
    results <- list(values = structure(values, names = defined_names), plots = collect_plots())
    c(results, list(package_dataset = as_scalar(serialize_text(package_dataset))))
  }

  # Handles an error that escaped execute_code(), such as one raised with no memory left for its handler.
  handle_fatal_error <- function() {
    clear_workspace()
    get_error_status(simpleError(trimws(geterrmessage())), line = NULL)
  }

  function(arguments) do.call(steps[[arguments[1]]], as.list(arguments[-1]))
})
