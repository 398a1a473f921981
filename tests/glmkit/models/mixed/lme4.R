# Reads cases as JSON from the file named first, and prints lme4's results for each.
suppressPackageStartupMessages({library(lme4); library(jsonlite)})

fit_model <- function(case, formula, is_exact) {
  arguments <- list(formula = as.formula(formula), data = read.csv(text = case$data, stringsAsFactors = TRUE))
  if (!is.null(case$weights)) arguments$weights <- as.name(case$weights)
  if (case$family == "gaussian") {
    if (is_exact) arguments$control <- lmerControl("bobyqa", optCtrl = list(rhoend = 1e-10))
    return(do.call(lmer, arguments))
  }
  if (is_exact) arguments$control <- glmerControl("bobyqa", tolPwrss = 1e-13)
  do.call(glmer, c(arguments, list(family = get(case$family)(case$link))))
}

describe_model <- function(model) {
  components <- as.data.frame(VarCorr(model))
  list(names = I(names(fixef(model))), params = I(unname(fixef(model))), bse = I(unname(sqrt(diag(vcov(model))))),
       loglik = as.numeric(logLik(model)), aic = AIC(model), bic = BIC(model), is_singular = isSingular(model),
       groups = I(components$grp), sdcor = I(components$sdcor), fitted = I(unname(fitted(model))),
       levels = I(rownames(ranef(model)[[1]])), modes = I(ranef(model)[[1]][[1]]))
}

evaluate_case <- function(case) {
  model <- fit_model(case, case$formula, !isTRUE(case$uses_defaults))
  result <- describe_model(model)
  if (!is.null(case$profile)) result$profile <- as.vector(confint(model, case$profile, quiet = TRUE))
  if (!is.null(case$smaller)) {
    result$test <- unlist(anova(fit_model(case, case$smaller, TRUE), model)[2, c("Chisq", "Df", "Pr(>Chisq)")])
  }
  result
}

results <- suppressMessages(suppressWarnings(lapply(fromJSON(commandArgs(TRUE)[1], simplifyVector = FALSE), evaluate_case)))
cat(toJSON(results, auto_unbox = TRUE, digits = NA))
