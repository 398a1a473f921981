models:
  by_weight: {data: crab.csv, formula: sat ~ weight, family: poisson}

values:
  n: {model: by_weight, measure: nobs}
  b1: {model: by_weight, coefficient: weight, decimals: 4}

displays:
  curve: {curve: {model: by_weight, x: weight, band: true}}

exercises:
  - id: rate-ratio
    title: The rate ratio
    prompt: By what factor does each kilogram multiply the mean?
    number: {model: by_weight, ratio: weight, digits: 3}
    variants: {count: 3, data: resample, in_lesson: false}
    hints:
      - Effects multiply.
      - Exponentiate the slope.
    solution: The factor is {{ answer }}.

  - id: baseline
    title: The baseline
    prompt: What is the mean at weight 0?
    number: {model: by_weight, prediction: {weight: 0}, digits: 3}

  - id: link
    title: The link
    prompt: Which link does the model use?
    choice:
      options:
        log: {text: The log, right: true}
        logit: {text: The logit, feedback: That one is for probabilities.}

  - id: steps
    title: Two steps
    prompt: Use your own sample of crabs.
    parts:
      - id: slope
        prompt: What is the slope?
        number: {model: by_weight, coefficient: weight}
      - id: ratio
        prompt: What is the rate ratio?
        number: {model: by_weight, ratio: weight}
    variants: {count: 3, data: resample}

  - id: explain
    title: In your own words
    prompt: Say what the slope means.
    written:
      rubric:
        direction: {text: Heavier crabs have more satellites., points: 1}
        scale: {text: The effect multiplies., points: 1}

  - id: fit
    title: Fit it
    prompt: Fit `model` to `crab`, and store the `rate_ratio`.
    code:
      checks:
        - {variable: model, model: by_weight}
        - {variable: rate_ratio, number: {model: by_weight, ratio: weight}}
      solution:
        python: |
          model = smf.glm("sat ~ weight", data=crab, family=sm.families.Poisson()).fit()
          rate_ratio = np.exp(model.params["weight"])
        r: |
          model <- glm(sat ~ weight, family = poisson, data = crab)
          rate_ratio <- exp(coef(model)["weight"])
