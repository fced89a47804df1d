"""Finds the records that describe the same thing and folds them into one, with no labels and no config."""

from onefold._evaluation import Estimate, Evaluation, estimate, evaluate
from onefold._jobs import dedupe, link, sync
from onefold._native import VERSION, MatchModel, Model
from onefold._pages import Explanation, Report
from onefold._register import Answer, Candidate, Matches, Register, match
from onefold._results import Result, Score, Synced
from onefold._store import Store
from onefold.errors import (
    BusyError,
    CallError,
    ConfigError,
    DatabaseError,
    InputError,
    InternalError,
    OnefoldError,
    OnefoldWarning,
    OutputError,
    ServiceError,
)

__version__ = VERSION
__all__ = [
    "Answer",
    "BusyError",
    "CallError",
    "Candidate",
    "ConfigError",
    "DatabaseError",
    "Estimate",
    "Evaluation",
    "Explanation",
    "InputError",
    "InternalError",
    "MatchModel",
    "Matches",
    "Model",
    "OnefoldError",
    "OnefoldWarning",
    "OutputError",
    "Register",
    "Report",
    "Result",
    "Score",
    "ServiceError",
    "Store",
    "Synced",
    "dedupe",
    "estimate",
    "evaluate",
    "link",
    "match",
    "sync",
]
