"""Learning from experience: collecting it, mining it, training on it and scoring the result."""
