# Writes distributions.tsv: Rscript make_distributions.R > distributions.tsv
parameters <- list(
  norm = c("", ", 100, 15", ", sd = 2.5, mean = -1"),
  t = c(", 1", ", df = 7.5", ", 2000"),
  chisq = c(", 1", ", df = 2", ", 150"),
  f = c(", 2, 5", ", df2 = 40, df1 = 3"),
  binom = c(", 10, 0.5", ", prob = 0.03, size = 400", ", 3, 1", ", 3, 0"),
  pois = c(", 0.2", ", lambda = 110", ", 0"),
  exp = c("", ", rate = 0.02")
)
calls <- c("choose(52, 5)", "choose(5, 7)", "choose(0.5, 2)", "choose(n = 600, k = 300)", "factorial(0)", "factorial(20)",
           "floor(-2.5)", "ceiling(2.01)", "round(2.5)", "round(-3.5)", "round(3.14159, digits = 2)",
           "dbinom(2, 9, 0.3, log = TRUE)", "pnorm(1, 0, 1, FALSE)", "qnorm(-2, log.p = TRUE)", "pt(2, 5, lower = F)")
for (name in names(parameters)) for (rest in parameters[[name]]) {
  tails <- paste0(rest, c("", ", lower.tail = FALSE"))
  x <- c(-1, 0, 3, 104.5)
  calls <- c(calls, sprintf("d%s(%s%s)", name, x, rest), outer(x, tails, function(x, t) sprintf("p%s(%s%s)", name, x, t)),
             outer(c(0.001, 0.623046875, 0.975), tails, function(p, t) sprintf("q%s(%s%s)", name, p, t)))
}
values <- sapply(calls, function(call) suppressWarnings(eval(str2lang(call))))
cat(sprintf("%s\t%.15g\n", calls, values)[is.finite(values)], sep = "")
