# Runs code as R's console would: visible values are printed, and warnings follow the line that raised them.

MAX_WARNINGS <- 10
OUT_OF_MEMORY_PATTERN <- "cannot allocate|could not allocate|memory exhausted|memory limit|bad_alloc"

install_console <- function() {
  options(width = 100, pager = show_pages, rlang_interactive = FALSE, rlang_backtrace_on_error = "none")
  # The original functions would exit the process, need the network, or open a window.
  leave <- function(...) invokeRestart("leave")
  overrides <- list(
    q = leave,
    quit = leave,
    install.packages = function(pkgs, ...) for (package in pkgs) loadNamespace(package),
    data = load_data,
    View = function(x, ...) print(x),
    # The learner's local directory does not exist in the sandbox; the CSV files are in the working directory.
    setwd = function(dir) {
      message("setwd() is not needed here: the data are in the working directory.")
      invisible(getwd())
    },
    # Scripts often start with it, to clear the plots of an earlier run.
    dev.off = function(...) if (grDevices::dev.cur() > 1) grDevices::dev.off(...) else invisible()
  )
  attach(c(overrides, create_device_overrides()), name = "console", warn.conflicts = FALSE)
  attach(NULL, name = "tables")
  # Otherwise library() would report that these mask the originals.
  for (name in c("console", "tables")) assign(".conflicts.OK", TRUE, envir = as.environment(name))
}

# Help pages underline by backspacing.
show_pages <- function(files, ...) for (file in files) writeLines(gsub("_\b", "", readLines(file), fixed = TRUE))

# Returns the response's `ending`, `detail` and `line` fields. `selection` indexes the expressions to evaluate.
execute_code <- function(code, source_name = "your code", selection = TRUE, allows_errors = FALSE) {
  line <- NULL
  handle_error <- function(error) {
    ending <- report_error(error, line, source_name)
    if (allows_errors && ending$ending == "code-error") list(ending = as_scalar("finished")) else ending
  }
  withRestarts(leave = function() list(ending = as_scalar("finished"), exits = as_scalar(1)), tryCatch(
    {
      expressions <- parse_code(code, source_name)
      for (index in intersect(seq_along(expressions), seq_along(expressions)[selection])) {
        line <- attr(expressions, "srcref")[[index]][[1]]
        record_unqualified_dataset(expressions[[index]])
        if (allows_errors) {
          tryCatch(evaluate_and_print(expressions[[index]]), error = handle_error)
        } else {
          evaluate_and_print(expressions[[index]])
        }
        record_qualified_dataset(expressions[[index]])
      }
      list(ending = as_scalar("finished"))
    },
    error = handle_error
  ))
}

parse_code <- function(code, source_name = "your code") {
  lines <- strsplit(code, "\r\n|\r|\n")[[1]]
  parse(text = lines, srcfile = srcfilecopy(paste0("<", source_name, ">"), lines), keep.source = TRUE)
}

evaluate_and_print <- function(.expression) {
  warnings <- list()
  count <- 0
  on.exit(show_warnings(warnings, count))
  withCallingHandlers(
    {
      result <- withVisible(eval(.expression, globalenv()))
      # Printing starts from the workspace, where the learner's own methods are.
      if (result$visible) eval(quote(base::print(x)), list(x = result$value), globalenv())
    },
    warning = function(warning) {
      level <- getOption("warn")
      if (level < 2) {
        if (level >= 0 && (count <<- count + 1) <= MAX_WARNINGS) warnings[[count]] <<- warning
        tryInvokeRestart("muffleWarning")
      }
    }
  )
}

get_message <- function(condition) paste(conditionMessage(condition), collapse = " ")

# The deparsed call that signalled `condition`, or NULL if the call is in this file.
get_call_text <- function(condition) {
  call <- conditionCall(condition)
  if (is.null(call)) return(NULL)
  call_text <- deparse(call, nlines = 1)
  if (!startsWith(call_text, "eval(.expression") && !startsWith(call_text, "parse(text = lines")) call_text
}

show_warnings <- function(warnings, count) {
  if (count == 0) return()
  messages <- vapply(warnings, function(warning) {
    call_text <- get_call_text(warning)
    paste0(if (!is.null(call_text)) paste0("In ", call_text, " : "), get_message(warning))
  }, "")
  if (count > 1) messages <- paste0(seq_along(messages), ": ", messages)
  omitted_note <- if (count > length(messages)) paste("... and", count - length(messages), "more")
  writeLines(c(if (count > 1) "Warning messages:" else "Warning message:", messages, omitted_note), stderr())
}

report_error <- function(error, line, source_name = "your code") {
  call_text <- get_call_text(error)
  heading <- if (is.null(call_text)) "Error: " else paste0("Error in ", call_text, " : ")
  location <- if (!is.null(line)) paste0("(at line ", line, " of ", source_name, ")")
  writeLines(c(paste0(heading, get_message(error)), location), stderr())
  get_error_status(error, line)
}

get_error_status <- function(error, line) {
  message <- get_message(error)
  if (is.null(line)) {
    position <- regmatches(message, regexec("<[^<>]+>:([0-9]+):", message))[[1]]
    if (length(position)) line <- position[2]
  }
  ending <- if (inherits(error, "packageNotFoundError")) {
    c("missing-package", error$package[1])
  } else if (grepl(OUT_OF_MEMORY_PATTERN, message, useBytes = TRUE)) {
    c("memory-limit", "memory")
  } else {
    c("code-error", message)
  }
  if (!is.null(line)) line <- as_scalar(as.numeric(line))
  list(ending = as_scalar(ending[1]), detail = as_scalar(serialize_text(ending[2])), line = line)
}
