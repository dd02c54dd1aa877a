# Fits the parcel study's GAM with mgcv to each series of a file, and prints the results as JSON.
# Usage: Rscript mgcv_gam.R FILE BASIS LINK METHOD. Columns: series, time (from 0), y, x0, x1, ...
suppressMessages(library(mgcv))
arguments <- commandArgs(trailingOnly = TRUE)
rows <- read.csv(arguments[1])
basis <- c(spline = "cr", gp = "gp")[[arguments[2]]]
family <- c(identity = "gaussian", logit = "quasibinomial")[[arguments[3]]]
method <- c(reml = "REML", gcv = "GCV.Cp")[[arguments[4]]]

rows$weekday <- rows$time %% 6
smooths <- sprintf("s(%s, bs = '%s')", grep("^x", names(rows), value = TRUE), basis)
formula <- reformulate(c("s(weekday, bs = 'cc', k = 7)", "s(time, bs = 'cr')", smooths), "y")
fit <- function(one) {
  gam(formula, family, one, method = method, knots = list(weekday = c(0, 6)))
}
series <- split(rows, rows$series)
invisible(fit(series[[1]]))  # R loads and compiles on a first call.
timing <- system.time(models <- lapply(series, fit))

array_of <- function(get) sprintf("[%s]", toString(signif(unlist(lapply(models, get)), 6)))
cat(sprintf(
  '{"seconds": %f, "fitted": %s, "errors": %s, "edf": %s, "p_value": %s}\n',
  timing[["user.self"]] + timing[["sys.self"]],
  array_of(fitted),
  array_of(function(model) predict(model, se.fit = TRUE)$se.fit),
  array_of(function(model) summary(model)$edf),
  array_of(function(model) summary(model)$s.pv)
))
