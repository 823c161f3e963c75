"""A user's estimator that takes its time, so that a fault can strike in the middle of the fits."""

import time

from sklearn.linear_model import RidgeClassifier


class Slow(RidgeClassifier):
    def __init__(self, alpha=1.0, case=""):
        super().__init__(alpha=alpha)
        self.case = case  # makes the fits new work, with the same scores

    def fit(self, features, labels):
        time.sleep(2)
        if self.case == "broken":
            raise ZeroDivisionError
        return super().fit(features, labels)
