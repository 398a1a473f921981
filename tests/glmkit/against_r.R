# Reads {data, cases} as JSON from the file named first, and prints what R makes of each case, or null if R refuses it.
suppressPackageStartupMessages({library(MASS); library(jsonlite)})
invisible(Sys.setlocale("LC_CTYPE", "C.UTF-8"))
icuSetCollate(locale = "en_US")
request <- fromJSON(commandArgs(TRUE)[1], simplifyVector = FALSE)
table_of <- function(csv, factors) read.csv(text = csv, stringsAsFactors = factors, check.names = FALSE, encoding = "UTF-8")
cells <- function(x) I(as.vector(x))
errors <- function(m) replace(coef(m), !is.na(coef(m)), summary(m)$coefficients[, 2])

design <- function(case) {
  d <- table_of(request$data, FALSE)
  tt <- terms(as.formula(case$formula), data = d)
  X <- model.matrix(tt, model.frame(tt, d))
  list(columns = I(as.character(colnames(X))), assign = I(attr(X, "assign")), labels = I(attr(tt, "term.labels")),
       rows = I(as.integer(rownames(X))), matrix = cells(t(X)))
}

fit <- function(case) {
  d <- table_of(case$data, TRUE)
  run <- function(control, start = NULL) {
    args <- list(formula = as.formula(case$formula), data = d, control = control)
    args$start <- start
    if (!is.null(case$weights)) args$weights <- as.name(case$weights)
    if (case$family == "negative.binomial") return(do.call(glm.nb, c(args, list(link = as.name(case$link)))))
    do.call(glm, c(args, list(family = do.call(case$family, list(link = case$link)))))
  }
  m <- plain <- run(glm.control())
  # Restarts take the estimates, and the weights behind the standard errors, past the default control's precision.
  for (i in 1:30) {
    before <- replace(coef(m), is.na(coef(m)), 0)
    m <- run(glm.control(maxit = 100), before)
    if (max(abs(coef(m) - before) / errors(m), na.rm = TRUE) < 1e-10) break
  }
  stopifnot(i < 30, plain$converged, !m$boundary)
  s <- summary(m)
  link <- predict(m, d[rownames(model.frame(m))[1:5], ], se.fit = TRUE)
  table <- anova(m, test = if (colnames(s$coefficients)[3] == "t value") "F" else "Chisq")
  list(names = I(names(coef(m))), params = cells(coef(m)), bse = cells(errors(m)), deviance = m$deviance,
       null_deviance = m$null.deviance, aic = m$aic, dispersion = s$dispersion, df_resid = m$df.residual,
       df_null = m$df.null, nobs = nobs(plain), iterations = plain$iter, theta = m$theta,
       predictions = cells(link$fit), prediction_errors = cells(link$se.fit),
       deviance_residuals = cells(residuals(m)), pearson_residuals = cells(residuals(m, "pearson")),
       working_residuals = cells(residuals(m, "working")[m$prior.weights > 0]), leverage = cells(hatvalues(m)),
       cooks_distance = cells(cooks.distance(m)), anova_deviances = cells(table[["Resid. Dev"]]),
       anova_p_values = cells(table[[ncol(table)]]))
}

answer <- function(case) tryCatch(suppressWarnings(if (is.null(case$family)) design(case) else fit(case)),
                                  error = function(e) NULL)
cat(toJSON(lapply(request$cases, answer), auto_unbox = TRUE, digits = NA, na = "null", null = "null"))
