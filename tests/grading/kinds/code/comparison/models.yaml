huron: {data: huron.csv, formula: level ~ year}
shifted: {data: shifted.csv, formula: level ~ year}
tiny: {data: tiny.csv, formula: level ~ year}
gain: {data: gain.csv, formula: d ~ 1}
trays: {data: trays.csv, formula: "cbind(dead, alive) ~ dose", family: quasibinomial}
cloglog: {data: trays.csv, formula: "cbind(dead, alive) ~ dose", family: binomial, link: cloglog}
motors: {data: motors.csv, formula: mpg ~ wt}
logged: {data: motors.csv, formula: log(mpg) ~ wt}
gamma: {data: motors.csv, formula: mpg ~ wt, family: Gamma, link: log}
single: {data: single.csv, formula: mpg ~ wt + group}
warp: {data: warp.csv, formula: breaks ~ wool + tension, family: quasipoisson}
wool: {data: warp.csv, formula: breaks ~ wool, family: quasipoisson}
belts: {data: belts.csv, formula: "cbind(injured, unhurt) ~ sex + place + belt", family: binomial}
arm: {data: arm.csv, formula: y ~ arm + sleep, family: binomial}
large: {data: large.csv, formula: count ~ x + group, family: poisson}
precise: {data: precise.csv, formula: y ~ x}
