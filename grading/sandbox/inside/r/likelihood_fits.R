# Serializes the fits of lme4, MASS::polr, nnet::multinom and pscl. See LikelihoodFit in ../../values.py.

LIKELIHOOD_FIT_CLASSES <- c("merMod", "polr", "multinom", "zeroinfl", "hurdle")

serialize_likelihood_fit <- function(model) {
  describe_fit <- switch(LIKELIHOOD_FIT_CLASSES[inherits(model, LIKELIHOOD_FIT_CLASSES, which = TRUE) > 0][[1]],
    merMod = describe_mixed_fit, polr = describe_ordinal_fit, multinom = describe_multinomial_fit, describe_two_part_fit
  )
  loglik <- stats::logLik(model)
  fields <- utils::modifyList(list(loglik = as.double(loglik), parameter_count = attr(loglik, "df")), describe_fit(model))
  is_vector <- names(fields) %in% c("coefficients", "level_counts")
  convert_field <- function(field) if (is.character(field)) serialize_text(field) else as.double(field)
  fields <- lapply(fields, convert_field)
  c(list(kind = as_scalar("likelihood")), lapply(fields[!is_vector], as_scalar), fields[is_vector])
}

describe_mixed_fit <- function(model) {
  family <- stats::family(model)
  response <- lme4::getME(model, "y")
  weights <- stats::weights(model)
  weights <- if (family$family == "binomial") weights[!is.na(weights)] else rep(1, length(response))
  loglik <- as.double(stats::logLik(model))
  if (family$family == "binomial") loglik <- loglik - sum(lchoose(round(weights), round(weights * response)))
  if (lme4::isREML(model)) loglik <- loglik + sum(log(abs(diag(qr.R(qr(lme4::getME(model, "X")))))))
  list(
    family = if (startsWith(family$family, "Negative Binomial")) "negative.binomial" else family$family,
    link = family$link,
    estimation = if (lme4::isREML(model)) "reml" else "ml",
    loglik = loglik,
    observation_count = sum(weights),
    response_mean = stats::weighted.mean(response, weights),
    coefficients = lme4::fixef(model),
    covariance_parameter_count = length(lme4::getME(model, "theta")),
    level_counts = vapply(lme4::getME(model, "flist"), nlevels, 0L)
  )
}

describe_ordinal_fit <- function(model) {
  frame <- if (is.null(model[["model"]])) stats::model.frame(model) else model[["model"]]
  weights <- stats::model.weights(frame)
  if (is.null(weights)) weights <- rep(1, nrow(frame))
  list(
    family = "ordinal",
    link = if (model$method == "logistic") "logit" else model$method,
    observation_count = sum(weights),
    response_mean = stats::weighted.mean(as.integer(stats::model.response(frame)) - 1, weights),
    coefficients = c(model$coefficients, model$zeta)
  )
}

describe_multinomial_fit <- function(model) {
  list(family = "multinomial", link = "logit", observation_count = sum(model$weights), coefficients = stats::coef(model))
}

describe_two_part_fit <- function(model) {
  is_hurdle <- inherits(model, "hurdle")
  list(
    family = paste0(if (is_hurdle) "hurdle." else "zeroinfl.", if (is_hurdle) model$dist$count else model$dist),
    link = "log",
    observation_count = if (is.null(model$weights)) model$n else sum(model$weights),
    coefficients = stats::coef(model)
  )
}
