"""The deep check of a learner: the faults that short, ordinary streams do not show."""
