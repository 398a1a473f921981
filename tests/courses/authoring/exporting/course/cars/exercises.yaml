models:
  line: {data: cars.csv, formula: dist ~ speed}
  roads: {data: cars.csv, formula: dist ~ speed + road}
tests:
  road: {data: cars.csv, method: t.test, formula: dist ~ road}
displays:
  fit: {curve: {model: line, x: speed, band: true}}
  summary: {summary: {model: line}}
exercises:
  - id: slope
    title: Slope
    prompt: |
      In $\logit(\hat\beta_1) < \frac{\bar x^2}{\sqrt{n}}$, #read("x") & {1:NM:=2} are only text.

      ::: show fit
      The line.
      :::

      ![A sketch](sketch.svg)
    number:
      model: line
      coefficient: speed
      decimals: 2
      mistakes:
        doubled: {value: 2 * answer, credit: 0.5, feedback: "Twice $\\{b\\}$ ~ #1."}
    hints: [Read the table.]
    solution: It is {{ answer }}.
    variants: {count: 2, data: resample}
  - id: p
    title: Two methods
    prompt: What is the p-value?
    number: {test: road, measure: p_value, decimals: 5}
  - id: limits
    prompt: |
      Give the interval.

      ::: show summary
      :::
    interval: {model: line, coefficient: speed, decimals: 2}
  - id: steps
    title: Steps
    prompt: Work in steps.
    parts:
      - {id: first, prompt: The slope?, weight: 1.5, number: {model: line, coefficient: speed, decimals: 2}}
      - id: word
        prompt: Its sign?
        text:
          accept: ["a*b}", positive]
          mistakes: {opposite: {match: negative, feedback: "No: ~ $\\{x\\}$ #2"}}
      - {id: why, prompt: Why?, written: {rubric: {physics: {text: Faster cars need longer.}}}}
      - {id: model, prompt: The formula?, formula: {model: line}}
  - id: several
    prompt: Which hold?
    multiple_choice:
      shuffle: false
      options:
        a: {text: $x > 0$, right: true}
        b: {text: ไม่ใช่ ğış õäö, feedback: Not this one.}
        c: {text: Third}
  - id: sentence
    prompt: Complete it.
    interpretation:
      sentence: The distance [[direction]] by [[size]] feet.
      blanks:
        direction: {shuffle: false, options: {up: {text: rises, right: true}, down: {text: falls}}}
        size: {number: {model: line, coefficient: speed, decimals: 1}}
  - id: design
    prompt: Write the matrix.
    matrix: {formula: ~ road, rows: {road: [dry, wet]}}
  - id: code
    prompt: Fit it.
    code:
      checks: [{variable: model, model: line}]
      solution:
        python: model = smf.ols("dist ~ speed", data=cars).fit()
