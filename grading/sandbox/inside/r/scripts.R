# Runs an author's script. One process runs it for many variants, so each run restores the state that it changed.

script_state <- new.env()

ATTACHING_FUNCTIONS <- c("library", "require", "suppressMessages", "suppressPackageStartupMessages")

set_parameter <- function(name, type, text) {
  assign(name, as.vector(text, type), envir = globalenv())
  # Like a table, it survives rm(list = ls()).
  assign(name, as.vector(text, type), pos = "tables")
  NULL
}

reject_draw <- function(reason = "") {
  script_state$rejection <- serialize_text(paste(reason, collapse = " "))
  invokeRestart("leave")
}

run_script <- function(code, exports_all, ...) {
  random_state <- globalenv()$.Random.seed
  script_state$rejection <- NULL
  assign("reject_draw", reject_draw, pos = "tables")
  saved_options <- options()
  status <- execute_script(code)
  is_random <- !identical(random_state, globalenv()$.Random.seed)
  options(saved_options)
  RNGkind("default", "default", "default")

  names <- ls(globalenv())
  if (!as.logical(exports_all)) names <- names[names %in% c(...)]
  variables <- mget(names, globalenv())
  report <- list(is_random = as_scalar(as.double(is_random)), rejection = as_scalar(script_state$rejection))
  report$variables <- structure(lapply(variables, serialize_script_variable), names = names)
  c(status, list(plots = collect_plots(), script = report))
}

execute_script <- function(code) {
  line <- NULL
  retained_packages <- search()
  # A package attached in the middle of the script must not mask a function in the earlier lines of the next run.
  on.exit(for (name in setdiff(search(), retained_packages)) detach(name, character.only = TRUE, force = TRUE))
  withRestarts(leave = function() list(ending = as_scalar("finished")), tryCatch(
    {
      expressions <- parse_code(code)
      is_preamble <- TRUE
      for (index in seq_along(expressions)) {
        line <- attr(expressions, "srcref")[[index]][[1]]
        evaluate_and_print(expressions[[index]])
        is_preamble <- is_preamble && is_call_to(expressions[[index]], ATTACHING_FUNCTIONS)
        if (is_preamble) retained_packages <- search()
      }
      list(ending = as_scalar("finished"))
    },
    error = function(error) get_error_status(error, line),
    finally = while (sink.number() > 0) sink()
  ))
}

serialize_script_variable <- function(value) {
  if (is_text_vector(value)) return(list(value = list(kind = as_scalar("text"), values = enc2utf8(as.character(value)))))
  if (is.data.frame(value)) {
    factors <- Filter(is.factor, as.list(value))
    return(list(
      value = serialize_value(value),
      logical_columns = serialize_text(names(Filter(is.logical, as.list(value)))),
      ordered_columns = serialize_text(names(Filter(is.ordered, factors))),
      levels = if (length(factors)) lapply(factors, function(column) serialize_labels(levels(column)))
    ))
  }
  # A fitted model is no key, and its design is expensive to serialize.
  if (is.list(value) && is.object(value)) {
    return(list(value = list(kind = as_scalar("other"), type = as_scalar(serialize_text(class(value))))))
  }
  list(value = serialize_value(value), is_logical = as_scalar(as.double(is.logical(value))))
}
