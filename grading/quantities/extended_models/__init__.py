"""The quantities of ordinal, multinomial, zero-inflated, hurdle and mixed models."""
