"""What a training run ends in: a fit, its scores and its intervals."""
