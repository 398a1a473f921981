models:
  by_width: {data: crab.csv, formula: sat ~ width, family: poisson}

displays:
  residuals: {residuals: {model: by_width}}

exercises:
  - id: deviance
    title: The deviance
    prompt: What is the residual deviance?
    number: {model: by_width, measure: deviance, decimals: 1}
