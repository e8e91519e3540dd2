"""Ranks, prunes and gates the configs of a Triton kernel, with no GPU."""

from ._gate import assert_no_regression
from ._prune import prune
from ._rank import Ranked, Ranking, rank
from ._tensor import Tensor

__all__ = ["Ranked", "Ranking", "Tensor", "assert_no_regression", "prune", "rank"]
