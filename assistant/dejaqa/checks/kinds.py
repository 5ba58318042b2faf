"""The checker of each section of a suite."""

from dejaqa.checks.checker import Checker
from dejaqa.checks.probes import ProbeChecker
from dejaqa.checks.recall import RecallChecker
from dejaqa.checks.requests.checker import RequestChecker
from dejaqa.checks.requests.reference import ReferenceChecker
from dejaqa.context.context import Context
from dejaqa.findings import Category
from dejaqa.suite.model import Suite

Checkers = dict[Category, Checker]


def checkers_for(context: Context, suite: Suite) -> Checkers:
    of_requests = ReferenceChecker if context.options.reference else RequestChecker
    return {
        Category.REQUEST: of_requests(context, suite),
        Category.PROBE: ProbeChecker(context, suite),
        Category.RECALL: RecallChecker(context, suite),
    }
