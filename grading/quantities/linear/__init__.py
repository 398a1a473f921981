"""The quantities of linear models. BIC, scaled residuals and VIF apply to every GLM."""
