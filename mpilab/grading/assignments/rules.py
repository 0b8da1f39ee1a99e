"""Turns the checks of an assignment's file into rules, given what the reference did."""

import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from data.network import Network
from mpilab.basics.errors import InputError
from mpilab.basics.table import Table
from mpilab.basics.toml_file import suggestion
from mpilab.grading.assignments import buffers, overlap, schema, sharing, traffic
from mpilab.grading.assignments.calls import CallRules
from mpilab.grading.assignments.model import Setting, Task, texts
from mpilab.grading.assignments.shapes import Shape, network_in
from mpilab.grading.model import (
    ANSWERS,
    Case,
    Fault,
    Lab,
    NotChecked,
    Options,
    Picture,
    Rule,
    Run,
    Verdict,
)
from mpilab.grading.rules import HYGIENE
from mpilab.trace.call_names import calls_made
from mpilab.trace.graphs import matrix_figure

_LEAST_OVERLAP = 0.01  # of the reference's, below which it has none
_OF_ITS_OVERLAP = 0.25
_USUAL_OVERLAP = 0.1
USUAL_FACTOR = 2
_UNPREPARED = NotChecked("the reference has not been run")
SILENT = "no data passes between the ranks"
NO_MESSAGES = "no point-to-point message passes between the ranks"
_PAIRS = Picture(
    lambda run, fault: matrix_figure(run.trace, fault.marked),
    "The square shows who sent to whom.",
)
TITLES = {
    "calls": "The calls are those that were asked for",
    "overlap": "Work is done while messages travel",
    "neighbours": "Messages follow the {shape}",
    "traffic": "Few bytes pass between the ranks",
    "messages": "Few messages pass between the ranks",
    "buffers": "Each buffer fits its count and its datatype",
    "data": "The data is shared out",
    "work": "The work is shared out",
    "speedup": "It is fast on {ranks} ranks",
}


@dataclass(frozen=True)
class Across:
    """A rule that compares two runs."""

    pair: sharing.Pair
    check: Callable[[sharing.Runs], Verdict]


def title_for(task: Task, setting: Setting) -> str:
    if rule := task.own_rules.get(setting.rule) or HYGIENE.get(setting.rule):
        return setting["title"] or rule.title
    shape = "network" if setting["shape"] == "matrix" else setting["shape"]
    ranks = max(texts(setting["ranks"]), default=0)
    return setting["title"] or TITLES[setting.rule].format(shape=shape, ranks=ranks)


def lab_of(task: Task) -> Lab:
    """Until the reference has run, its rules are only titles, and its cases have no judge."""

    def cases(_: random.Random, __: Options) -> list[Case]:
        given = (each for each in task.families if not (each.hidden or each.generate))
        return [family.case(ranks, 0, {}) for family in given for ranks in family.ranks]

    def own_case(name: str, table: Table, _: Options) -> Case:
        table.fail("", "an assignment's cases are read with the rest of its file")

    titled = {k: s for k, s in task.checks.items() if k != ANSWERS or s["title"]}
    rules = {
        key: Rule(title_for(task, each), lambda _: _UNPREPARED) for key, each in titled.items()
    }
    lab = task.own_lab or Lab(cases, own_case, {})
    return replace(lab, cases=cases, rules=rules)


@dataclass(frozen=True)
class Binder:
    task: Task
    cases: Sequence[Case]
    reference: sharing.Runs  # empty if there is none, or it is serial

    @property
    def _parallel_cases(self) -> frozenset[str]:
        return frozenset(case.name for case in self.cases if case.ranks > 1)

    def _takes_part(self, run: Run) -> NotChecked | None:
        """A program that does nothing keeps every bound."""
        theirs, provided = self.reference.get(run.case.name), self.task.provided_names
        if (talking := traffic.talking_files(run.trace)) - provided:
            return None
        need_not = not theirs.messages or provided >= {*theirs.talking_files} if theirs else talking
        if need_not and not run.case.judge(run.output):
            return None
        return NotChecked("only the course's files pass data" if talking else SILENT)

    def _rule(self, setting: Setting, check: Callable[[Run], Verdict], **more: Any) -> Rule:
        if not (several := self._parallel_cases):
            setting.table.fail("", "a rule needs a case with more than one rank")
        rule = Rule(title_for(self.task, setting), check, needs=self._takes_part, cases=several)
        return replace(rule, **more)

    def _calls(self, setting: Setting) -> Rule:
        rules = CallRules.read(setting, self.task.provided_names)
        made = {call for run in self.reference.values() if run.ranks > 1 for call in run.calls}
        for entry in (e for e, names in rules.required.items() if made and not names & made):
            setting.table.fail("require", f"the reference never calls {entry} on several ranks")

        def check(run: Run) -> Verdict:
            theirs = self.reference.get(run.case.name)
            return rules.check(run, theirs.calls if theirs else None)

        return self._rule(setting, check, any_run=True)

    def _overlap(self, setting: Setting) -> Rule:
        """Small inputs leave little to overlap, so one case decides: the reference's best."""
        runs = {name: run for name, run in self.reference.items() if run.ranks > 1}
        if not runs:
            least = setting["at_least"] or _USUAL_OVERLAP
            check = partial(overlap.check, least=least, early=False, reference=None)
            several = [case for case in self.cases if case.ranks > 1]
            best = sorted(several, key=lambda case: (-case.items, case.ranks))[:1]
            return self._rule(setting, check, cases=frozenset(case.name for case in best))
        early = all(run.overlap < _OF_ITS_OVERLAP * run.early_overlap for run in runs.values())
        shares = {name: run.early_overlap if early else run.overlap for name, run in runs.items()}
        # Counts differ a little where messages race, and that must not change the choice.
        name = max(shares, key=lambda name: round(shares[name], 1))
        if shares[name] < _LEAST_OVERLAP:
            problem = f"the reference does only {shares[name]:.1%} of its work during a message"
            setting.table.fail("", f"{problem}; if it does overlap, add a larger case")
        least = setting["at_least"] or _OF_ITS_OVERLAP * shares[name]
        check = partial(overlap.check, least=least, early=early, reference=shares[name])
        return self._rule(setting, check, cases=frozenset([name]))

    def _networks(self, setting: Setting) -> dict[str, Network]:
        """A case's own input of that name, and else a course's file that has its size."""
        table, networks = setting.table, dict[str, Network]()
        if not (names := texts(setting["matrix"])):
            table.fail("matrix", "this shape needs the name of a file with the matrix")
        for name in names:
            is_input = any(name in case.files for case in self.cases)
            own = None if is_input else table.read("matrix", table.folder / name)
            for case in (case for case in self.cases if name in case.files or not is_input):
                try:
                    network = network_in(case.files.get(name, own or b""))
                except InputError as error:
                    table.fail("matrix", f"{name}: {str(error).strip().partition(': ')[2]}")
                networks |= {case.name: network} if len(network) == case.ranks > 1 else {}
        if not networks:
            table.fail("matrix", "no case has as many ranks as the matrix has rows")
        return networks

    def _neighbours(self, setting: Setting) -> Rule:
        keys = schema.SETTINGS["neighbours"].keys() - {"matrix"}
        shape = Shape(**{key: setting[key] for key in keys if setting[key] is not None})
        shape = replace(shape, provided=self.task.provided_names)
        if shape.shape == "matrix":
            shape = replace(shape, networks=self._networks(setting))

        def needs(run: Run) -> NotChecked | None:
            theirs = self.reference.get(run.case.name)
            sent = run.trace.between_ranks
            by_topology = any("eighbor_" in tally.call for _, tally in calls_made(run.trace))
            if sent or by_topology or (theirs and not theirs.point_to_point):
                return self._takes_part(run)
            return NotChecked(NO_MESSAGES)

        if self.reference and not any(
            run.point_to_point or "eighbor_" in "".join(run.calls)
            for run in self.reference.values()
        ):
            setting.table.fail("shape", "the reference sends no point-to-point message")
        rule = self._rule(setting, shape.check, any_run=True, needs=needs, picture=_PAIRS)
        return replace(rule, cases=frozenset(shape.networks)) if shape.networks else rule

    def _bound(self, setting: Setting) -> Rule:
        if not self.reference:
            setting.table.fail(
                "at_most", "it is a multiple of an MPI reference's, and there is none"
            )
        unit = "bytes" if setting.rule == "traffic" else "messages"

        def check(run: Run) -> Verdict:
            theirs = getattr(self.reference[run.case.name], unit)
            return traffic.check(run, unit, setting["at_most"] or USUAL_FACTOR, theirs)

        def needs(run: Run) -> NotChecked | None:
            moved = sum(each.bytes for each in traffic.transfers(run.trace))
            if moved < self.reference[run.case.name].bytes / 4 and run.case.judge(run.output):
                return NotChecked("the answer is wrong, and little of the data has been sent yet")
            return self._takes_part(run)

        # The cases of a LAB in checks.py have no figures to compare with.
        cases = self._parallel_cases.intersection(self.reference)
        return self._rule(setting, check, needs=needs, cases=cases)

    def _shared(self, setting: Setting) -> Across:
        is_data = setting.rule == "data"
        if not (pairs := sharing.pairs_in(self.task.families, above_one=is_data)):
            setting.table.fail("", "it needs a case with two numbers of ranks and one input")
        pair = (sharing.data_pair if is_data else sharing.work_pair)(pairs, self.reference)
        if isinstance(pair, str):
            setting.table.fail("", pair)
        check = sharing.check_data if is_data else sharing.check_work
        return Across(pair, partial(check, pair=pair, reference=self.reference))

    def _own(self, setting: Setting, rule: Rule) -> Rule:
        """Like any other, it is not earned by doing nothing."""

        def verdict(function: Callable[[Run], Any], run: Run) -> Any:
            if not isinstance(result := function(run), Fault | NotChecked | None):
                problem = f"a rule must return None, a Fault or NotChecked, and not {result!r:.60}"
                setting.table.fail("", problem)
            return result

        cases = self._parallel_cases or frozenset(case.name for case in self.cases)
        return replace(
            rule,
            title=title_for(self.task, setting),
            check=partial(verdict, rule.check),
            needs=lambda run: verdict(rule.needs, run) or self._takes_part(run),
            cases=cases if rule.cases is None else rule.cases,
        )

    def unchecked(self, setting: Setting, reason: str) -> Rule:
        title = title_for(self.task, setting)
        return Rule(title, lambda _: NotChecked(reason), cases=self._parallel_cases)

    def _within(self, setting: Setting) -> "Binder":
        """With only the cases that the check names."""
        if not (names := list(map(str, texts(setting["cases"])))):
            return self
        known = [family.name for family in self.task.families]
        for name in names:
            if name not in known and not self.task.is_recorded:
                setting.table.fail("cases", f"{name!r} is unknown; {suggestion(name, known)}")
        families = [family for family in self.task.families if family.name in names]
        cases = [case for case in self.cases if case.family in names]
        runs = {c.name: self.reference[c.name] for c in cases if c.name in self.reference}
        return Binder(replace(self.task, families=families), cases, runs)

    def bind(self, setting: Setting) -> Rule | Across:
        """It fails, naming the key, if the reference shows that the check cannot work."""
        return self._within(setting)._bind(setting)

    def _bind(self, setting: Setting) -> Rule | Across:
        if rule := self.task.own_rules.get(setting.rule):
            return self._own(setting, rule)
        if rule := HYGIENE.get(setting.rule):
            return self._rule(setting, rule.check, sync_sends=rule.sync_sends)
        binders: Mapping[str, Callable[[Setting], Rule | Across]] = {
            "calls": self._calls,
            schema.BUFFERS: partial(self._rule, check=buffers.check, any_run=True),
            "overlap": self._overlap,
            "neighbours": self._neighbours,
            **dict.fromkeys(("traffic", "messages"), self._bound),
            **dict.fromkeys(("data", "work"), self._shared),
        }
        return binders[setting.rule](setting)
