"""From a data set's training rows to the arrays that every learner takes."""
