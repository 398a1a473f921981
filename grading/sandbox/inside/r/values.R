# Serializes the values of the learner's variables for Python.

serialize_value <- function(value) {
  fallback <- list(kind = as_scalar("other"), type = as_scalar(serialize_text(class(value))))
  if (is.character(value) && length(value) == 1) return(c(fallback, list(text = as_scalar(serialize_text(value)))))
  if (is_text_vector(value)) return(c(fallback, list(items = serialize_text(value))))
  # The learner's object may have methods that raise any error.
  tryCatch(suppressWarnings(convert_value(value)), error = function(error) fallback)
}

is_text_vector <- function(value) (is.character(value) || is.factor(value)) && length(value) <= MAX_CELLS

convert_value <- function(value) {
  if (inherits(value, "lm")) return(serialize_model(value))
  if (inherits(value, LIKELIHOOD_FIT_CLASSES)) return(serialize_likelihood_fit(value))
  if (inherits(value, "htest")) value <- get_test_components(value)
  if (is.data.frame(value)) return(serialize_frame(value))
  if (is.list(value) && !is.object(value)) {
    if (!all(lengths(value) == 1)) {
      stopifnot(!is.null(names(value)), all(lengths(value) == length(value[[1]])))
      return(serialize_frame(as.data.frame(value, check.names = FALSE)))
    }
    value <- unlist(lapply(value, unname))
  }
  if (inherits(value, "Matrix")) value <- as.matrix(value)
  c(list(kind = as_scalar("numbers")), serialize_numbers(value))
}

get_test_components <- function(test) {
  estimates <- unname(test$estimate)
  parameters <- unname(test$parameter[grepl("df", names(test$parameter))])
  c(
    statistic = unname(test$statistic), p_value = unname(test$p.value), standard_error = unname(test$stderr),
    df = head(parameters, 1), df_residual = parameters[-1], lower = test$conf.int[1], upper = test$conf.int[2],
    estimate = if (length(estimates) == 2) estimates[1] - estimates[2] else estimates
  )
}

serialize_text <- function(text) {
  if (!is.null(text)) substr(iconv(enc2utf8(as.character(text)), "UTF-8", "UTF-8", sub = "byte"), 1, MAX_TEXT_LENGTH)
}

serialize_labels <- function(labels) {
  if (!is.null(labels)) serialize_text(ifelse(is.na(labels), "NA", labels))
}

is_numeric_or_logical <- function(value) is.numeric(value) || is.logical(value)

serialize_numbers <- function(value) {
  stopifnot(is_numeric_or_logical(value), length(value) <= MAX_CELLS, length(dim(value)) <= 2)
  if (!is.matrix(value)) {
    return(list(values = as.double(value), shape = as.double(length(value)), names = serialize_labels(names(value))))
  }
  list(
    values = as.double(t(value)),
    shape = as.double(dim(value)),
    names = serialize_labels(rownames(value)),
    columns = serialize_labels(colnames(value))
  )
}

serialize_frame <- function(frame) {
  stopifnot(nrow(frame) * (ncol(frame) + 1) <= MAX_CELLS)
  columns <- lapply(frame, function(column) {
    if (length(column) != nrow(frame) || is.list(column)) return(rep(NA_character_, nrow(frame)))
    if (is_numeric_or_logical(column)) as.double(column) else serialize_text(column)
  })
  names(columns) <- make.unique(serialize_labels(names(frame)))
  list(kind = as_scalar("frame"), columns = columns, names = serialize_labels(row.names(frame)))
}

# The families that quasi() spells by their variance function.
QUASI_FAMILIES <- c(
  "constant" = "gaussian", "mu(1-mu)" = "quasibinomial", "mu" = "quasipoisson", "mu^2" = "Gamma",
  "mu^3" = "inverse.gaussian"
)
POWER_LINKS <- c("mu^0.5" = "sqrt")

set_fit_limits <- function(max_design_cells, max_fit_rows) {
  steps$MAX_DESIGN_CELLS <- as.numeric(max_design_cells)
  steps$MAX_FIT_ROWS <- as.numeric(max_fit_rows)
  NULL
}

serialize_model <- function(model) {
  stopifnot(!inherits(model, "mlm"))
  rows <- length(model$fitted.values)
  get_row_values <- function(values, default) if (is.null(values)) rep(default, rows) else as.double(values)
  family <- stats::family(model)
  is_glm <- inherits(model, "glm")
  # Working residuals give the response back even if the fit was told not to keep it.
  response <- model[["y"]]
  if (is.null(response)) {
    response <- model$fitted.values + model$residuals * if (is_glm) family$mu.eta(model$linear.predictors) else 1
  }
  is_negative_binomial <- startsWith(family$family, "Negative Binomial")
  fit <- list(
    kind = as_scalar("model"),
    family = as_scalar(if (is_negative_binomial) "negative.binomial" else get_family_name(family)),
    link = as_scalar(serialize_text(if (family$link %in% names(POWER_LINKS)) POWER_LINKS[[family$link]] else family$link)),
    formula = as_scalar(serialize_text(deparse1(stats::formula(model)))),
    theta = as_scalar(if (is_negative_binomial) get_theta(family)),
    coefficients = as.double(model$coefficients),
    response = as.double(response),
    offset = get_row_values(model[["offset"]], 0),
    weights = get_row_values(if (is_glm) model$prior.weights else model$weights, 1)
  )
  fit <- c(fit, if (inherits(model, "gam")) get_gam_standard_errors(model) else get_standard_errors(model))
  columns <- serialize_text(as.character(names(model$coefficients)))
  if (rows * length(columns) <= MAX_DESIGN_CELLS) {
    design <- stats::model.matrix(model)
    if (anyNA(design)) design <- design[stats::complete.cases(design), , drop = FALSE]  # gam() pads it under na.exclude
    fit$design <- list(values = as.double(t(design)), shape = as.double(dim(design)), columns = columns)
    fit$fitted <- as.double(model$fitted.values)
    return(fit)
  }
  fit$design <- list(values = double(), shape = c(0, length(columns)), columns = columns)
  fit$fitted <- double()
  predictor <- as.double(if (is_glm) model$linear.predictors else model$fitted.values)
  fit$large_fit <- list(rank = as_scalar(as.double(model$rank)), linear_predictor = predictor)
  if (rows > MAX_FIT_ROWS) merge_equal_rows(fit) else fit
}

get_family_name <- function(family) {
  is_known_quasi <- family$family == "quasi" && isTRUE(family$varfun %in% names(QUASI_FAMILIES))
  serialize_text(if (is_known_quasi) QUASI_FAMILIES[[family$varfun]] else family$family)
}

get_theta <- function(family) {
  if (is.function(family$getTheta)) family$getTheta(TRUE) else 1 / (family$variance(1) - 1)
}

get_standard_errors <- function(model) {
  is_glm <- inherits(model, "glm")
  # aov() has a summary of its own, with no coefficients.
  summary <- if (is_glm) summary(model) else stats::summary.lm(model)
  errors <- rep(NaN, length(model$coefficients))
  errors[!is.na(model$coefficients)] <- summary$coefficients[, 2]
  list(dispersion = as_scalar(as.double(if (is_glm) summary$dispersion else summary$sigma^2)), standard_errors = errors)
}

get_gam_standard_errors <- function(model) {
  dispersion <- model$sig2
  # gam() reports Fletcher's estimate of a quasi family's dispersion, where glm() reports Pearson's.
  if (startsWith(model$family$family, "quasi")) {
    dispersion <- sum(stats::residuals(model, "pearson")^2, na.rm = TRUE) / model$df.residual
  }
  list(dispersion = as_scalar(as.double(dispersion)), standard_errors = as.double(sqrt(diag(model$Vp))))
}

merge_equal_rows <- function(fit) {
  predictor <- fit$large_fit$linear_predictor
  sorted <- order(predictor, fit$response, fit$offset)
  is_first <- c(TRUE, diff(predictor[sorted]) != 0 | diff(fit$response[sorted]) != 0 | diff(fit$offset[sorted]) != 0)
  first <- sorted[is_first]
  fit$weights <- as.double(rowsum(fit$weights[sorted], cumsum(is_first)))
  fit$response <- fit$response[first]
  fit$offset <- fit$offset[first]
  fit$large_fit$linear_predictor <- predictor[first]
  fit
}
