"""Queues as a reviewer hands them back."""

import pandas as pd

from explain_audit.follow_up.review.recording import with_reviews
from explain_audit.follow_up.review.reviewed import reviews_of

FORMATS = ["csv", "xlsx"]


def opened(path):
    read = pd.read_csv if str(path).endswith(".csv") else pd.read_excel
    return read(path, dtype=str, keep_default_na=False)


def saved(queue, path, **options):
    (queue.to_csv if str(path).endswith(".csv") else queue.to_excel)(path, index=False, **options)
    return path


def on_first_rows(queue, values):
    cells = [cell for value in values for cell in (value, "")]
    return cells + [""] * (len(queue) - len(cells))


def filled(queue, verdicts, **columns):
    """A verdict on the first row of each of the first pairs."""
    return queue.assign(reviewer_verdict=on_first_rows(queue, verdicts), **columns)


def after(result, *paths):
    """The result once each of these has been read back, one after the other."""
    for path in paths:
        result, _ = with_reviews(result, path)
    return result


def read_reviews(result, *paths):
    return reviews_of(after(result, *paths))


def counted(reviews):
    names = ("n_unjustified", "n_justified", "n_no_real_difference", "n_unsure")
    return [reviews.total[name] for name in names]
