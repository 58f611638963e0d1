# Fits responses.csv with the package ordinal. Run it with `Rscript analysis.R`, or in RStudio from this folder.
# It is the app's cumulative logit model of the cue weights, without the app's weak priors. One thing is simpler: here
# all listeners space the scale's points alike, and in the app each has a spacing of their own. A slider's answers are
# in 11 bins. With several slopes for each listener, the fit takes minutes.
library(ordinal)
