"""Any lab's response files, read as sessions and answers, and imported into a project.

reading        what can be chosen about a reading, and the questions that the data may leave open
sources        files, folders and sheets, as one set of rows
rows           those rows, column by column
programs       the columns that PsychoPy, jsPsych and the others write
understanding  the steps below in their order, and their result
draft          what the steps hand on to each other
roles          which column is the answer, the participant and so on
sounds         the sounds' names, and the columns that a pattern takes from them
trial_rows     which rows are trials
spellings      which spellings are one level or listener
answers        time-outs, labels and the modelled one of two
kinds          whether the answers are two choices, categories or ratings
ratings        the numbers and the ends of a scale
occasions      blocks and visits
factor_order   the order of levels and blocks in our own export
cues           which columns are cues
dependence     which columns follow from the answer
building       sessions and answers from all that
preview        what the import dialog shows
storing        adding them to a project
wording        sentences on what was understood
"""

from lingual_al.workflows.exchange.responses.building import Responses
from lingual_al.workflows.exchange.responses.factor_order import FactorOrder
from lingual_al.workflows.exchange.responses.programs import (
    FACTOR_PREFIX,
    FIELD_PREFIX,
    LEADING_COLUMNS,
    OCCASION_COLUMNS,
    ORDER_COLUMN,
    SCALE_COLUMNS,
    TRAILING_COLUMNS,
)
from lingual_al.workflows.exchange.responses.storing import import_responses

__all__ = [
    "FACTOR_PREFIX",
    "FIELD_PREFIX",
    "LEADING_COLUMNS",
    "OCCASION_COLUMNS",
    "ORDER_COLUMN",
    "SCALE_COLUMNS",
    "TRAILING_COLUMNS",
    "FactorOrder",
    "Responses",
    "import_responses",
]
