"""Correct answers to the two Challenger code exercises, randomised to prevent cache hits."""

import random

PYTHON_IMPORTS = """\
import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf
"""
PYTHON_FITS = [
    "model = smf.glm('failure ~ temperature', data=challenger, family=sm.families.Binomial()).fit()",
    "model = sm.GLM.from_formula('failure ~ 1 + temperature', challenger, family=sm.families.Binomial()).fit()",
    "model = smf.logit('failure ~ temperature', data=challenger).fit(disp=0)",
]
PYTHON_PREDICTIONS = [
    "p_29 = float(model.predict(pd.DataFrame({'temperature': [29]})).iloc[0])",
    "p_29 = 1 / (1 + np.exp(-(model.params['Intercept'] + 29 * model.params['temperature'])))",
]
R_FITS = [
    "model <- glm(failure ~ temperature, family = binomial, data = challenger)",
    "model <- glm(failure ~ 1 + temperature, binomial('logit'), challenger)",
    "model <- glm(cbind(failure, 1 - failure) ~ temperature, family = 'binomial', data = challenger)",
]
R_PREDICTIONS = [
    "p_29 <- predict(model, data.frame(temperature = 29), type = 'response')",
    "p_29 <- plogis(sum(coef(model) * c(1, 29)))",
]


def generate_python_fit(rng: random.Random) -> str:
    return f"""{PYTHON_IMPORTS}{rng.choice(PYTHON_FITS)}
{rng.choice(PYTHON_PREDICTIONS)}
print({rng.random()}, p_29)
"""


def generate_python_plot(rng: random.Random) -> str:
    return f"""{PYTHON_IMPORTS}import matplotlib.pyplot as plt
{rng.choice(PYTHON_FITS)}
grid = np.linspace(50, 85, {rng.randint(50, 300)})
curve = np.asarray(model.predict(pd.DataFrame({{'temperature': grid}})))
plt.scatter(challenger.temperature, challenger.failure, alpha={rng.uniform(0.4, 1)})
plt.plot(grid, curve)
plt.xlabel('Temperature')
"""


def generate_r_fit(rng: random.Random) -> str:
    return f"{rng.choice(R_FITS)}\n{rng.choice(R_PREDICTIONS)}\ncat({rng.random()}, p_29)\n"


def generate_r_plot(rng: random.Random) -> str:
    return f"""library(ggplot2)
{rng.choice(R_FITS)}
grid <- data.frame(temperature = seq(50, 85, length.out = {rng.randint(50, 300)}))
grid$p <- predict(model, grid, type = 'response')
ggplot(challenger, aes(temperature, failure)) + geom_point(alpha = {rng.uniform(0.4, 1)}) +
  geom_line(aes(y = p), data = grid)
"""
