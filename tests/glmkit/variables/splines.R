# Reads {x, new_x, terms} as JSON, and prints each term's columns on x and, with the knots of x, on new_x.
library(splines)
request <- jsonlite::fromJSON(commandArgs(TRUE)[1])
describe_term <- function(term) {
  frame <- model.frame(reformulate(term), data.frame(x = request$x))
  matrix <- model.matrix(terms(frame), frame)
  new_matrix <- suppressWarnings(model.matrix(terms(frame), model.frame(terms(frame), data.frame(x = request$new_x))))
  list(columns = colnames(matrix), matrix = unname(matrix[, ]), new_matrix = unname(new_matrix[, ]))
}
cat(jsonlite::toJSON(lapply(request$terms, describe_term), digits = NA))
