"""The logistic baseline, and the way from a least-squares learner to a classifier."""
