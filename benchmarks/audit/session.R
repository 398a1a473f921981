# Evaluates one JSON request for each line of standard input, and writes one line of JSON for each.
invisible(loadNamespace("MASS"))
options(warn = -1)
pdf(NULL)

export_table <- function(request) {
  table <- as.data.frame(eval(parse(text = request$source)))
  names(table) <- gsub(".", "_", names(table), fixed = TRUE)
  # capture.output() takes quadratic time in the number of lines.
  path <- tempfile()
  write.csv(table, path, row.names = FALSE)
  list(text = readChar(path, file.size(path), useBytes = TRUE))
}

environments <- new.env()

evaluate_program <- function(request) {
  key <- paste(request$path, request$setup)
  if (is.null(environments[[key]])) {
    fitted <- new.env(parent = globalenv())
    fitted[[request$table]] <- read.csv(request$path, check.names = FALSE, na.strings = c("", "NA"))
    eval(parse(text = request$setup), fitted)
    environments[[key]] <- fitted
  }
  # update() and confint() look up the table from the global environment.
  assign(request$table, environments[[key]][[request$table]], globalenv())
  scope <- new.env(parent = environments[[key]])
  suppressMessages(eval(parse(text = request$code), scope))
  values <- as.numeric(unlist(scope$result))
  printed <- if (length(values) <= 2) capture.output(print(scope$result)) else ""
  list(values = I(sprintf("%.17g", values)), text = paste(printed, collapse = "\n"))
}

input <- file("stdin", "r")
while (length(line <- readLines(input, 1))) {
  request <- jsonlite::parse_json(line)
  response <- tryCatch(
    if (is.null(request$source)) evaluate_program(request) else export_table(request),
    error = function(error) list(error = conditionMessage(error))
  )
  cat(jsonlite::toJSON(response, auto_unbox = TRUE), "\n", sep = "")
  flush(stdout())
}
