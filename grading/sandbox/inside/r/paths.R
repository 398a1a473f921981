# Maps the paths of a learner's own computer to the run's directory, which has no subdirectories.
# This is a convenience inside the confinement, and grants no access: every mapped path is in the run's directory.

# By package and function, the arguments that are paths. base::file() serves read.csv(), write.csv() and readLines().
READ_ARGUMENTS <- list(
  readr = list(read_csv = "file", read_csv2 = "file", read_delim = "file", read_table = "file", read_lines = "file"),
  data.table = list(fread = c("input", "file")),
  rio = list(import = "file")
)
WRITTEN_ARGUMENTS <- list(
  readr = list(write_delim = "file"),
  data.table = list(fwrite = "file"),
  ggplot2 = list(ggsave = "filename")
)

install_path_mapping <- function(table_path_pattern) {
  steps$TABLE_PATH_PATTERN <- table_path_pattern
  for (name in c("file", "gzfile")) {
    prepend_code("base", name, bquote(description <- .(map_path)(description, any(grepl("^[wa]", open)))))
  }
  prepend_code("base", "sink", bquote(file <- .(map_path)(file, TRUE)))
  patch_path_arguments(READ_ARGUMENTS, is_written = FALSE)
  patch_path_arguments(WRITTEN_ARGUMENTS, is_written = TRUE)
  on_package_load("ggplot2", function() prepend_code("ggplot2", "ggsave", quote(path <- NULL)))
  overrides <- list(
    file.exists = function(...) file.exists(vapply(c(character(), ...), map_path, "", USE.NAMES = FALSE)),
    dir.create = function(...) invisible(TRUE),
    setwd = function(dir) invisible(getwd()),
    url = function(description, ...) if (is_table_path(description)) file(description) else url(description, ...),
    download.file = function(url, destfile, ...) {
      if (!is_table_path(url)) return(utils::download.file(url, destfile, ...))
      lines <- readLines(url)
      writeLines(lines, destfile)
    },
    file.choose = function(...) if (length(ls("tables")) == 1) paste0(ls("tables"), ".csv") else file.choose()
  )
  list2env(overrides, as.environment("console"))
}

patch_path_arguments <- function(arguments, is_written) {
  lapply(names(arguments), function(package) on_package_load(package, function() {
    for (name in names(arguments[[package]])) {
      for (argument in lapply(arguments[[package]][[name]], as.name)) {
        mapping <- bquote(if (!missing(.(argument))) .(argument) <- .(map_path)(.(argument), .(is_written)))
        prepend_code(package, name, mapping)
      }
    }
  }))
}

prepend_code <- function(package, name, code) {
  original <- get0(name, asNamespace(package), inherits = FALSE)
  if (is.null(original)) return()
  body(original) <- call("{", code, body(original))
  replace_function(package, name, original, compile = FALSE)
}

# The file of the table that `path` names, or character(0).
find_table_file <- function(path) {
  for (stem in regmatches(path, regexec(TABLE_PATH_PATTERN, path, ignore.case = TRUE, perl = TRUE))[[1]][-1]) {
    name <- if (stem %in% ls("tables")) stem else find_table_ignoring_case(stem)
    if (length(name)) return(paste0(name, ".csv"))
  }
  character()
}

is_table_path <- function(path) length(find_table_file(path)) > 0

# A file written to another directory gets a name of its own, so it cannot overwrite a table.
map_path <- function(path, is_written = FALSE) {
  is_path <- is.character(path) && length(path) == 1 && !is.na(path) && !inherits(path, "AsIs")
  if (!is_path || path %in% c("", "stdin", nullfile()) || grepl("\n", path, fixed = TRUE)) return(path)
  is_library_file <- any(startsWith(path, c(.libPaths(), R.home(), R.home("share"))))
  if (is_library_file || identical(dirname(path), tempdir()) && (is_written || file.exists(path))) return(path)
  segments <- strsplit(sub(paste0(getwd(), "/"), "", path, fixed = TRUE), "[/\\\\]+")[[1]]
  local_name <- paste(segments[segments != "."], collapse = "~~")
  if (is_written || file.exists(local_name)) return(local_name)
  c(find_table_file(path), path)[1]
}
