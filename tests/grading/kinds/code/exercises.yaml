# An exercise for each check. The solutions here are placeholders: the submissions are in the tests.
models:
  crabs: {data: crab.csv, formula: sat ~ weight, family: poisson}
  colours: {data: crab.csv, formula: sat ~ factor(color) + weight, family: poisson}
  quasi: {data: crab.csv, formula: sat ~ weight, family: quasipoisson}
  negbin: {data: crab.csv, formula: sat ~ weight, family: negative.binomial}
  launch: {data: challenger.csv, formula: failure ~ temperature, family: binomial}
  girls: {data: menarche.csv, formula: "cbind(Menarche, Total - Menarche) ~ Age", family: binomial}
  claims: {data: insurance.csv, formula: Claims ~ Age + offset(log(Holders)), family: poisson}
  timber: {data: trees.csv, formula: Volume ~ log(Girth), family: Gamma, link: log}
  line: {data: trees.csv, formula: Volume ~ Height}
  probit: {data: challenger.csv, formula: failure ~ temperature, family: binomial, link: probit}
  mates: {data: crab.csv, formula: y ~ width, family: binomial, link: cloglog}
  micrograms: {data: crab.csv, formula: sat ~ I(weight * 1e9), family: poisson}
  specks: {data: trees.csv, formula: I(Volume / 1e12) ~ Height}
  dear: {data: trees.csv, formula: I(Volume * 1e4) ~ 1 + I(1 / Girth^4), family: inverse.gaussian}
  partly: {data: crab.csv, formula: weight ~ width, weights: sat}
  weighted: {data: trees.csv, formula: Volume ~ Girth, weights: Height}
  steep: {data: trees.csv, formula: Volume ~ log(Girth - 8.2999)}
exercises:
  - id: poisson
    prompt: .
    code:
      solution: &none {r: "NULL"}
      checks:
        - {variable: rate_ratio, number: {model: crabs, ratio: weight}}
        - {variable: model, model: crabs, weight: 3}
  - id: logistic
    prompt: .
    code:
      solution: *none
      checks:
        - {variable: model, model: launch}
        - {variable: p_29, number: {model: launch, prediction: {temperature: 29}, decimals: 4}}
  - {id: colours, prompt: ., code: {solution: *none, checks: [{variable: model, model: colours}]}}
  - {id: coded, prompt: ., code: {solution: *none, checks: [{variable: model, model: colours, coding: same}]}}
  - {id: quasi, prompt: ., code: {solution: *none, checks: [{variable: model, model: quasi}]}}
  - {id: grouped, prompt: ., code: {solution: *none, checks: [{variable: model, model: girls}]}}
  - {id: rates, prompt: ., code: {solution: *none, checks: [{variable: model, model: claims}]}}
  - {id: design, prompt: ., code: {solution: *none, checks: [{variable: X, design: {model: colours}}]}}
  - id: negbin
    prompt: .
    code:
      solution: *none
      checks:
        - {variable: model, model: negbin}
        - {variable: aic, number: {model: negbin, measure: aic, decimals: 1}}
  - id: gamma
    prompt: .
    code:
      solution: *none
      checks:
        - {variable: model, model: timber}
        - {variable: aic, number: {model: timber, measure: aic, decimals: 1}}
  - id: linear
    prompt: .
    code:
      solution: *none
      checks:
        - {variable: model, model: line}
        - {variable: p, number: {model: line, p_value: Height}}
        - {variable: ci, interval: {model: line, coefficient: Height}}
  - {id: interval, prompt: ., code: {solution: *none, checks: [{variable: ci, interval: {model: crabs, ratio: weight}}]}}
  - {id: df, prompt: ., code: {solution: *none, checks: [{variable: df, number: {model: crabs, measure: df_residual}}]}}
  - {id: ratios, prompt: ., code: {solution: *none, checks: [{variable: v, vector: {model: colours, of: ratios}}]}}
  - {id: fitted, prompt: ., code: {solution: *none, checks: [{variable: v, vector: {model: launch, of: fitted}}]}}
  - {id: pearson, prompt: ., code: {solution: *none, checks: [{variable: v, vector: {model: crabs, of: pearson_residuals}}]}}
  - {id: cooks, prompt: ., code: {solution: *none, checks: [{variable: v, vector: {model: timber, of: cooks_distance}}]}}
  - id: predictions
    prompt: .
    code:
      solution: *none
      checks: [{variable: v, vector: {model: launch, of: predictions, rows: {temperature: [55, 65, 75]}}}]
  - id: frame
    prompt: .
    code:
      solution: *none
      checks:
        - variable: table
          frame: {model: launch, rows: {temperature: [55, 65, 75]}, columns: {p: response, low: lower, high: upper}}
  - id: curve
    prompt: .
    code:
      solution: *none
      checks: [{plot: {model: launch, x: temperature, from: 50, to: 85, printed: {(Intercept): 1, temperature: 2}}}]
  - {id: counts, prompt: ., code: {solution: *none, checks: [{plot: {model: crabs, x: weight}}]}}
  - id: drawn
    prompt: .
    variants: {count: 1, data: resample, draw: {kg: [2, 3, 4]}}
    code:
      starter: {python: "kg = {{ kg }}\n", r: "kg <- {{ kg }}\n"}
      solution:
        python: |
          import statsmodels.formula.api as smf
          mean = smf.poisson("sat ~ weight", crab).fit().predict({"weight": [kg]})
        r: |
          mean <- predict(glm(sat ~ weight, poisson, crab), list(weight = {{ kg }}), type = "response")
      checks: [{variable: mean, number: {model: crabs, prediction: {weight: $kg}}}]
  - id: small
    prompt: .
    code:
      solution: *none
      checks:
        - {variable: b, number: {model: micrograms, coefficient: I(weight * 1e+09)}}
        - {variable: ratio, number: {model: micrograms, ratio: I(weight * 1e+09), step: 1000, decimals: 9}}
  - {id: large, prompt: ., code: {solution: *none, checks: [{variable: v, number: {model: line, prediction: {Height: 850}}}]}}
  - id: specks
    prompt: .
    code: {solution: *none, checks: [{variable: model, model: specks}, {variable: v, vector: {model: specks, of: fitted}}]}
  - {id: dear, prompt: ., code: {solution: *none, checks: [{variable: model, model: dear}]}}
  - {id: weighted, prompt: ., code: {solution: *none, checks: [{variable: model, model: weighted}]}}
  - {id: steep, prompt: ., code: {solution: *none, checks: [{plot: {model: steep, x: Girth, points: false}}]}}
  - {id: probit-errors, prompt: ., code: {solution: *none, checks: [{variable: v, vector: {model: probit, of: standard_errors}}]}}
  - {id: cloglog-leverage, prompt: ., code: {solution: *none, checks: [{variable: v, vector: {model: mates, of: leverage}}]}}
  - {id: partly, prompt: ., code: {solution: *none, checks: [{variable: v, vector: {model: partly, of: leverage}}]}}
