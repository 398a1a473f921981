# Keeps the supplied tables in place of a package's copies, and records in `package_dataset` when code uses a copy.

# Replaces utils::data(), which would overwrite a supplied table with the package's data set of the same name.
load_data <- function(..., list = character(), package = NULL, envir = globalenv()) {
  call <- match.call(expand.dots = FALSE)
  requested <- c(as.character(call$...), list)
  if (!length(requested)) return(utils::data(package = package))
  for (name in requested) {
    # A course's file names are often in lower case, as toothgrowth.csv is for ToothGrowth.
    supplied <- if (exists(name, "tables", inherits = FALSE)) name else find_table_ignoring_case(name)
    if (length(supplied)) {
      assign(name, get(supplied, "tables"), envir = envir)
    } else {
      utils::data(list = name, package = package, envir = envir)
      if (exists(name, envir, inherits = FALSE)) record_dataset(name)
    }
  }
  invisible(requested)
}

find_table_ignoring_case <- function(name) {
  tables <- ls("tables")
  utils::head(tables[tolower(tables) == tolower(name)], 1)
}

record_dataset <- function(name) if (!nzchar(package_dataset) && length(name)) steps$package_dataset <- name[[1]]

# Call before evaluating `expression`, which may assign a modified copy to the same name.
record_unqualified_dataset <- function(expression) {
  if (is_call_to(expression, "data")) return()
  if (is_call_to(expression, c("<-", "=")) && is.name(expression[[2]])) expression <- expression[-2]
  for (name in all.vars(expression)) {
    if (exists(name, globalenv(), inherits = FALSE) || !exists(name, globalenv())) next
    packages <- sub("^package:", "", utils::find(name)[1])
    if (is_dataset(packages, name) && !is_column(name)) record_dataset(name)
  }
}

# Call after evaluating `expression`, which loads the packages that it names.
record_qualified_dataset <- function(expression) {
  # all.names() lists `::`, the package and the object consecutively.
  names <- all.names(expression)
  for (index in which(names %in% c("::", ":::"))) {
    package <- names[index + 1]
    name <- names[index + 2]
    if (is_dataset(package, name) || identical(c(package, name), c("utils", "data"))) {
      record_dataset(paste0(package, "::", name))
    }
  }
}

is_call_to <- function(expression, names) {
  is.call(expression) && length(expression) > 1 && is.name(expression[[1]]) && as.character(expression[[1]]) %in% names
}

is_dataset <- function(package, name) {
  if (anyNA(c(package, name)) || package == "base" || !isNamespaceLoaded(package)) return(FALSE)
  exists(name, getNamespaceInfo(package, "lazydata"), inherits = FALSE)
}

# In a formula, a column named `pressure` or `sleep` masks the data set of that name.
is_column <- function(name) any(vapply(ls("tables"), function(table) name %in% names(get(table, "tables")), NA))
