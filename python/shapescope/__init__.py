"""Opens models, timings and recorded tensors in Shapescope. Models run only here, in the caller's own process."""

from ._commands import check, diff, info, save
from ._program import ShapescopeError
from ._views import View, compare_runs, measure, show

__all__ = ["ShapescopeError", "View", "check", "compare_runs", "diff", "info", "measure", "save", "show"]
