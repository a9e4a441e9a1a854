"""Judge a model on text it has not seen.

    report = evaluate(["held-out.txt"], model="en")
    print(format_table(report))

`replay` types the text and logs each word, `measures` aggregates that log, and `stored` keeps the
result beside the model for the Model page.
"""

from predictor.evaluate.measures import Estimate, Scores
from predictor.evaluate.run import WORDS_PER_SOURCE, Report, evaluate
from predictor.evaluate.stored import save_report
from predictor.evaluate.table import format_table

__all__ = [
    "WORDS_PER_SOURCE",
    "Estimate",
    "Report",
    "Scores",
    "evaluate",
    "format_table",
    "save_report",
]
