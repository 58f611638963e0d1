# Fits responses.csv with lme4. Run it with `Rscript analysis.R`, or in RStudio from this folder.
# It is the app's model of the cue weights, without the app's weak priors. A "singular fit" only means that lme4
# puts some variance between listeners or items at 0.
library(lme4)

# The binomial family in which a share of the answers are blind guesses.
with_lapses <- function(rate) {
  link <- make.link("logit")
  link$name <- paste("logit with a lapse rate of", rate)
  link$linkfun <- function(mu) qlogis(pmin(pmax((mu - rate / 2) / (1 - rate), 1e-9), 1 - 1e-9))
  link$linkinv <- function(eta) rate / 2 + (1 - rate) * plogis(eta)
  link$mu.eta <- function(eta) pmax((1 - rate) * dlogis(eta), .Machine$double.eps)
  binomial(link)
}

# Without priors, an interaction has no finite estimate if some of its cells hold only one answer ("separation").
# The highest interactions are then left out, and named.
estimable <- function(formula) {
  fit <- suppressWarnings(glm(nobars(formula), binomial, d))
  order <- attr(terms(fit), "order")
  if (max(0, order) < 2 || max(coef(summary(fit))[, "Std. Error"]) < 100) return(formula)
  highest <- labels(terms(fit))[order == max(order)]
  cat("Left out, as lme4 cannot estimate them from these answers:", highest, "\n")
  estimable(update(formula, paste(". ~ . -", paste(highest, collapse = " - "))))
}
control <- glmerControl("bobyqa", optCtrl = list(maxfun = 1e5))
# With lapses, lme4's numerical derivatives are too rough to give standard errors, so it takes them from the fit.
control_with_lapses <- glmerControl("bobyqa", calc.derivs = FALSE, optCtrl = list(maxfun = 1e5, rhoend = 1e-4))
