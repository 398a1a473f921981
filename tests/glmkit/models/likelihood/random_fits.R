# Reads cases as JSON from the file named by the first argument, and prints R's fit of each.
suppressPackageStartupMessages({library(MASS); library(nnet); library(pscl); library(splines); library(jsonlite)})

fit_model <- function(case, formula, data) {
  formula <- as.formula(formula)
  if (case$family == "multinomial") {
    return(multinom(formula, data, weights = w, Hess = TRUE, model = TRUE, trace = FALSE, reltol = 1e-15, maxit = 5000))
  }
  if (case$family == "ordinal") {
    method <- if (case$link == "logit") "logistic" else case$link
    return(do.call(polr, list(formula, data, weights = quote(w), method = method, Hess = TRUE,
                              control = list(reltol = 1e-15, maxit = 5000))))
  }
  parts <- strsplit(case$family, ".", fixed = TRUE)[[1]]
  do.call(parts[1], list(formula, data, weights = quote(w), dist = parts[2], reltol = 1e-15))
}

describe_fit <- function(case) {
  data <- read.csv(text = case$data, stringsAsFactors = TRUE)
  model <- fit_model(case, case$formula, data)
  covariance <- vcov(model)
  result <- list(names = I(rownames(covariance)), bse = I(unname(sqrt(diag(covariance)))), loglik = c(logLik(model)),
                 aic = AIC(model), bic = BIC(model),
                 params = I(unname(c(if (is.matrix(coef(model))) t(coef(model)) else coef(model), model$zeta))))
  if (case$family %in% c("multinomial", "ordinal")) {
    # predict.polr() omits the offset for new data, so the fitted values are compared.
    result$probabilities <- unname(fitted(model))
    if (isTRUE(case$profile)) result$profile <- unname(suppressMessages(confint(model)))
    return(result)
  }
  newdata <- na.omit(data)[1:6, ]
  newdata$x <- newdata$x + 0.5
  predictions <- sapply(c("response", "count", "zero"), function(type) unname(predict(model, newdata, type = type)),
                        simplify = FALSE)
  c(result, list(predictions = predictions, probabilities = unname(predict(model, newdata, type = "prob", at = 0:3)),
                 residuals = unname(residuals(model)), theta = unname(model$theta),
                 log_theta_se = unname(model$SE.logtheta)))
}

cases <- fromJSON(commandArgs(TRUE)[1], simplifyVector = FALSE)
results <- lapply(cases, function(case) suppressWarnings(describe_fit(case)))
cat(toJSON(results, auto_unbox = TRUE, digits = NA, na = "null", null = "null"))
