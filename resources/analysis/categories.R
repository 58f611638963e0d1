# Fits responses.csv with glmmTMB. Run it with `Rscript analysis.R`, or in RStudio from this folder.
# It is the app's multinomial logit model of the cue weights, without the app's weak priors. A coefficient such as
# is_A:vot is the weight of vot for the label A against the reference. With many items, the fit takes minutes.
# A warning about the Hessian usually means that some variance between listeners or items is estimated as 0.
library(glmmTMB)

# A multinomial model is a Poisson model of how often each label was given, in which every cell (one listener, item and
# condition) has a free intercept. This gives the counts, with an indicator column for each label.
counts_by_cell <- function(d, indicators) {
  about_cell <- d[names(d) != "outcome"]
  key <- do.call(paste, c(about_cell, sep = "\r"))
  cell <- match(key, unique(key))
  given <- table(cell, factor(d$outcome, seq_along(indicators)))
  counts <- about_cell[!duplicated(cell), , drop = FALSE][row(given), , drop = FALSE]
  counts$cell <- factor(c(row(given)))
  counts$count <- c(given)
  for (label in seq_along(indicators)) counts[[indicators[label]]] <- as.numeric(c(col(given)) == label)
  counts
}

# The cells' intercepts are left free by giving them an SD of 100, which is not estimated.
fit_multinomial <- function(formula, counts, variances) {
  glmmTMB(formula, counts, poisson,
          start = list(theta = c(log(100), rep(-0.5, variances))), map = list(theta = factor(c(NA, seq_len(variances)))),
          control = glmmTMBControl(optCtrl = list(iter.max = 2000, eval.max = 3000)))
}
