script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
folder <- if (length(script)) dirname(gsub("~+~", " ", script, fixed = TRUE)) else "."
raw <- read.csv(file.path(folder, "responses.csv"), encoding = "UTF-8", colClasses = "character",
                na.strings = character(), check.names = FALSE)
names(raw)[1] <- "participant"  # without the byte-order mark that Excel needs

# Text that a spreadsheet would run as a formula was written behind an apostrophe.
plain <- function(text) sub("^'(?='*[=+@-].)", "", text, perl = TRUE)
names(raw) <- plain(names(raw))
raw <- raw[raw$outcome != "", ]  # time-outs

# Each predictor is centred, and changes by 1 from its first level to its last. So a coefficient is that change in
# log-odds, averaged over the other factors and over the listeners' groups and covariates.
number <- function(column) suppressWarnings(as.numeric(sub(",", ".", sub("\U{2212}", "-", plain(raw[[column]])))))
slope <- function(column, from, to, centre) (number(column) - centre) / (to - from)
steps <- function(column, levels) (match(plain(raw[[column]]), levels) - 1) / (length(levels) - 1) - 0.5
dummy <- function(column, level, share) (plain(raw[[column]]) == level) - share
average_if_missing <- function(column, code) ifelse(tolower(raw[[column]]) %in% c("", "na", "nan"), 0, code)

d <- data.frame(outcome = as.integer(raw$outcome), participant = factor(raw$participant), item = factor(raw$item))
