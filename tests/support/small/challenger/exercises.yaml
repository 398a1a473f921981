models:
  launch: {data: challenger.csv, formula: failure ~ temperature, family: binomial}

displays:
  summary: {summary: {model: launch}}
  explorer: {formula_explorer: {rows: {colors: [red, blue], size: [1.5, 4]}, formula: "~ colors", examples: ["~ size"]}}

exercises:
  - id: p-29f
    title: The probability at 29°F
    prompt: What probability of a failure does the model give at 29°F?
    number: {model: launch, prediction: {temperature: 29}, decimals: 4}
