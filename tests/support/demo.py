"""The demo's narrator, which here keeps what it would show."""

from dejaqa.demo.story import Narrator


class SilentNarrator(Narrator):
    def __init__(self, workspace):
        super().__init__(print, workspace)
        self.steps, self.reports = [], []

    def step(self, title, command):
        self.steps.append((title, command))

    def report(self, suite, report):
        self.reports.append(report)
