# Fits responses.csv with lme4. Run it with `Rscript analysis.R`, or in RStudio from this folder.
# The model has no lapses, so compare it with the app's weights with lapses turned off.
library(lme4)

script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
folder <- if (length(script)) dirname(gsub("~+~", " ", script, fixed = TRUE)) else "."
raw <- read.csv(file.path(folder, "responses.csv"), encoding = "UTF-8", colClasses = "character",
                na.strings = character(), check.names = FALSE)
names(raw)[1] <- "participant"  # without the byte-order mark that Excel needs

# Text that a spreadsheet would run as a formula was written behind an apostrophe.
plain <- function(text) sub("^'(?='*[=+@-].)", "", text, perl = TRUE)
names(raw) <- plain(names(raw))
raw <- raw[raw$outcome != "", ]  # time-outs

# A coefficient is the change from a factor's first level to its last, averaged over the other factors.
steps <- function(column, levels) (match(plain(raw[[column]]), levels) - 1) / (length(levels) - 1) - 0.5
dummy <- function(column, level, count) (plain(raw[[column]]) == level) - 1 / count

d <- data.frame(outcome = as.integer(raw$outcome), participant = factor(raw$participant), item = factor(raw$item))
