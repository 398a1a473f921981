# Name a model and a quantity. The keys, tolerances, likely mistakes and their feedback all come from the fit.
models:
  by_tension: {data: warpbreaks.csv, formula: breaks ~ tension, family: poisson}

# Numbers that any text can print, as {{ n }}.
values:
  n: {model: by_tension, measure: nobs}
  low: {model: by_tension, coefficient: tensionL, decimals: 4}

# Figures and tables, placed in lesson.md by "::: show".
displays:
  looms: {groups: {model: by_tension, x: tension}}
  summary: {summary: {model: by_tension}}

# Placed in lesson.md by "@exercise". Keep an id once learners have answered.
exercises:
  - id: family
    title: Which family?
    prompt: Which family suits a count of breaks?
    choice:
      options:
        poisson: {text: Poisson, right: true}
        binomial: {text: Binomial, feedback: Is there a fixed number of trials?}
    solution: A count with no upper limit calls for the Poisson family.

  - id: ratio
    title: Low against high
    prompt: >-
      On your own sample of looms, the coefficient of `tensionL` is {{ low }}. How many times as many breaks does the
      model expect at low tension as at high?
    number: {model: by_tension, ratio: tensionL, digits: 3}
    variants: {count: 10, data: resample} # each learner gets other data, and so another answer
    hints:
      - The coefficient is a difference of logarithms.
    solution: The ratio is $\exp({{ low }}) = {{ answer }}$.

  - id: fit
    title: Fit it yourself
    prompt: >-
      The data frame `warpbreaks` is loaded. Fit the Poisson regression of `breaks` on `tension`, and call it `model`.
      Your code is run again on other looms.
    code:
      checks:
        - {variable: model, model: by_tension}
      solution:
        python: |
          model = smf.glm("breaks ~ tension", data=warpbreaks, family=sm.families.Poisson()).fit()
        r: |
          model <- glm(breaks ~ tension, family = poisson, data = warpbreaks)
