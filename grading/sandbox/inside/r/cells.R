# Runs the chunks of an uploaded file as knitr would, and stands in for packages that only locate files or load others.

prepare_cells <- function(table_path_pattern) {
  install_path_mapping(table_path_pattern)
  options(knitr.graphics.error = FALSE)
  # knitr's own default is error = TRUE, which R Markdown and Quarto turn off.
  on_package_load("knitr", function() knitr::opts_chunk$set(error = FALSE))
  substitutes <- list(
    here = list(here = function(...) file.path(".", ...), i_am = ignore_call),
    pacman = list(p_load = load_packages),
    IRdisplay = list(display = print, display_html = writeLines, display_markdown = writeLines)
  )
  console <- as.environment("console")
  # A package that the file installs and never loads must not stop it.
  console$install.packages <- console$update.packages <- ignore_call
  console$`::` <- function(pkg, name) {
    package <- as.character(substitute(pkg))
    name <- as.character(substitute(name))
    if (package == "utils" && name == "install.packages") return(ignore_call)
    if (is.null(substitutes[[package]][[name]])) getExportedValue(package, name) else substitutes[[package]][[name]]
  }
  wrap_loader <- function(loader) function(package, ..., character.only = FALSE) {
    call <- sys.call()
    call[[1]] <- loader
    if (missing(package)) return(eval.parent(call))
    name <- if (character.only) package else as.character(substitute(package))
    if (!name[1] %in% names(substitutes)) return(loader(name, ..., character.only = TRUE))
    list2env(substitutes[[name]], console)
    invisible(TRUE)
  }
  console$library <- wrap_loader(base::library)
  console$require <- wrap_loader(base::require)
  NULL
}

ignore_call <- function(...) invisible()

load_packages <- function(..., char = character(), character.only = FALSE, install = TRUE, update = FALSE) {
  packages <- c(if (character.only) c(...) else as.character(substitute(list(...))[-1]), char)
  for (package in packages) get("library", "console")(package, character.only = TRUE)
}

on_package_load <- function(package, action) {
  if (isNamespaceLoaded(package)) action() else setHook(packageEvent(package, "onLoad"), function(...) action())
}

# `source` is the option's R expression, or "" if the chunk does not set it.
get_chunk_option <- function(name, source, default) {
  if (nzchar(source)) return(eval(parse(text = source), globalenv()))
  if (isNamespaceLoaded("knitr")) knitr::opts_chunk$get(name) else default
}

run_cell <- function(name, code, eval_source, error_source) {
  chunk_options <- tryCatch(
    list(eval = get_chunk_option("eval", eval_source, TRUE), error = get_chunk_option("error", error_source, FALSE)),
    error = identity
  )
  if (inherits(chunk_options, "error")) return(report_error(chunk_options, NULL, name))
  # A numeric `eval` selects expressions by index.
  selection <- if (is.numeric(chunk_options$eval)) chunk_options$eval else isTRUE(as.logical(chunk_options$eval))
  if (isFALSE(selection)) return(list(ending = as_scalar("finished")))
  ending <- execute_code(code, name, selection, allows_errors = isTRUE(chunk_options$error))
  has_exited <- isNamespaceLoaded("knitr") && !is.null(asNamespace("knitr")$.knitEnv$terminate)
  if (has_exited) ending$exits <- as_scalar(1)
  ending
}

count_plots <- function() as_scalar(as.numeric(length(plot_state$pages)))
