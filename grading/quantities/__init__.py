"""What an author can ask of a fitted model, with the key and the likely mistakes derived from the fit."""
