"""Any result as a headline, tables and remarks in plain text. Each kind of report only sets these in its own type."""

from dataclasses import dataclass, field
from functools import singledispatch
from typing import Any

from ..pipeline.results import (
    Audit,
    Comparison,
    Outcome,
    Probe,
    Result,
    Rpc,
    Search,
    Trained,
    Verdict,
    VertexComparison,
    Witness,
)
from ..words import counted, duration

SHOWN_ROWS = 20
_SHOWN_MAPPING = 40
NOT_KNOWN = "-"


@dataclass
class Table:
    title: str
    columns: list[str]
    rows: list[list[str]]
    words: int = 1  # How many columns, from the left, hold words and not numbers.


@dataclass
class Summary:
    title: str
    headline: str
    facts: list[str]
    tables: list[Table]
    alarms: list[str] = field(default_factory=list)
    remarks: list[tuple[str, str]] = field(default_factory=list)  # Each with what it is about.
    specs: dict[str, str] = field(default_factory=dict)


@singledispatch
def summarise(result: Result) -> Summary:
    raise TypeError(f"no summary for {type(result).__name__}")


def _number(value: float | None, style: str = ",") -> str:
    return NOT_KNOWN if value is None else format(value, style)


def _some(items: list[Any], most: int = 10) -> str:
    return ", ".join(map(str, items[:most])) + f" and {len(items) - most:,} more" * (len(items) > most)


def _pair(witness: Witness | None) -> str:
    if witness is None:
        return ""
    short = witness.graph6 and witness.whole and witness.vertices <= 12
    return " ".join(witness.graph6 or []) if short else f"graphs {witness.indices[0]} and {witness.indices[1]}"


def _outcome_remarks(outcomes: list[Any]) -> list[tuple[str, str]]:
    remarks = []
    for outcome in outcomes:
        if outcome.skipped:
            remarks.append((outcome.test, f"skipped: {outcome.skipped}"))
        if (training := getattr(outcome, "training", None)) and training.skipped:
            remarks.append((outcome.test, f"not trained: {training.skipped}"))
        elif training:
            remarks.append((
                outcome.test,
                f"{counted(training.epochs, 'epoch')} on {counted(training.graphs, 'graph')} took the loss from "
                f"{training.loss_before:.3g} to {training.loss_after:.3g} and the embedding distance from "
                f"{training.distance_before:.2g} to {training.distance_after:.2g}",
            ))  # fmt: skip
    return remarks


def _specs(outcomes: list[Any]) -> dict[str, str]:
    return {
        o.test: o.spec + (f" (weights {o.weights})" if isinstance(o, Outcome) and o.weights else "") for o in outcomes
    }


def _alarms(unsound: list[str]) -> list[str]:
    return [f"UNSOUND: {test} tells isomorphic graphs apart. Do not trust its verdicts." for test in unsound]


def _verdict_row(verdict: Verdict) -> list[str]:
    if verdict.skipped:
        return [verdict.test, "skipped", ""]
    word = "UNSOUND" if verdict.unsound else "distinguished" if verdict.distinguishes else "not distinguished"
    if verdict.gap is not None:
        return [verdict.test, word, f"float gap {verdict.gap:.2g}" + ", by rounding only" * bool(verdict.rounding_only)]
    return [verdict.test, word, "" if verdict.round is None else f"in round {verdict.round}"]


@summarise.register
def _comparison(result: Comparison) -> Summary:
    headline = {True: "Isomorphic", False: "Not isomorphic"}
    if isinstance(result, VertexComparison):
        moves = f"isomorphism takes vertex {result.vertices[0]} to vertex {result.vertices[1]}"
        headline = {True: f"An {moves}", False: f"No {moves}"}
    facts = [
        f"{graph.title}: {counted(graph.vertices, 'vertex', 'vertices')}, "
        f"{counted(graph.edges, 'arc' if graph.directed else 'edge')}"
        for graph in result.graphs
    ]
    summary = Summary(
        " against ".join(graph.title for graph in result.graphs),
        f"Unknown: {result.skipped}"
        if result.isomorphic is None
        else f"{headline[result.isomorphic]} (by {result.engine})",
        [*facts, f"Labels used: {result.labels}"],
        [Table("", ["Test", "Verdict", "Evidence"], [*map(_verdict_row, result.tests)], 3)],
        _alarms(result.unsound),
        _outcome_remarks(result.tests),
        _specs(result.tests),
    )
    if result.mapping:
        names = [graph.names for graph in result.pair.graphs] if result.pair else [range(len(result.mapping))] * 2
        shown = [f"{names[0][u]}->{names[1][v]}" for u, v in enumerate(result.mapping[:_SHOWN_MAPPING])]
        rest = " ... (--json has all of it)" * (len(result.mapping) > _SHOWN_MAPPING)
        summary.remarks.insert(0, ("Mapping, checked edge by edge", " ".join(shown) + rest))
    for verdict in result.tests:
        if why := verdict.explanation:
            summary.remarks.append(
                (
                    verdict.test,
                    f"not explained: {why.skipped}" if why.skipped else why.sentence + _classes(why.partition),
                )
            )
    if result.cheapest is not None:
        summary.remarks.append(
            ("Cheapest tests that succeed", "; ".join(result.cheapest) or "none of those tried; only nauty")
        )
    if isinstance(result, VertexComparison):
        rows = [
            [
                hop.kernel,
                f"{result.vertices[hop.graph]} of graph {hop.graph + 1}",
                str(hop.hop),
                _some(hop.vertices, 40),
                _some(["-".join(e) for e in hop.peripheral_edges], 40),
            ]
            for hop in result.hops
        ]
        summary.tables.append(Table("Hops", ["Kernel", "Vertex", "Hop", "Members", "Peripheral edges"], rows, 5))
    return summary


def _classes(partition: list[list[list[str]]] | None) -> str:
    if not partition or len(partition) == 1 or sum(len(first) for first, _ in partition) > 20:
        return ""
    return ": " + ", ".join(f"{{{' '.join(first)} | {' '.join(second)}}}" for first, second in partition)


@summarise.register
def _audit(result: Audit) -> Summary:
    classes = result.isomorphism_classes
    headline = counted(result.graphs, "graph") + (
        f"; isomorphism classes unknown: {result.skipped}"
        if classes is None
        else f" in {counted(classes, 'isomorphism class', 'isomorphism classes')}"
    )
    if result.isomorphic is not None:
        unknown = result.isomorphic.count(None)
        headline = (
            f"{counted(len(result.isomorphic), 'pair')}, of which {result.isomorphic.count(False):,} are not isomorphic"
        )
        headline += f" and {unknown:,} unknown ({result.skipped})" * bool(unknown)
    facts = [f"Ground truth: {result.engine}, on {result.truth_scope}", f"Labels used: {result.labels}"]
    if result.duplicates and result.pairs is None:
        facts.insert(
            0, f"Duplicates (isomorphic to an earlier graph): {result.duplicates:,}; they are not counted as missed"
        )
    if result.accuracy_bound is not None:
        facts.append(f"Best possible accuracy on the class labels: {result.accuracy_bound:.2%}")
    if result.against:
        facts.append(
            f"Graphs with an isomorphic copy in {_some(result.against, 3)}: "
            + _number(None if result.leaked is None else len(result.leaked))
        )
    summary = Summary(
        f"Audit of {_some(result.sources, 3)}", headline, facts, [_tallies(result)], _alarms(result.unsound)
    )
    summary.remarks, summary.specs = _outcome_remarks(result.tests), _specs(result.tests)
    for tally in result.tests:
        if tally.rounding_only:
            summary.remarks.append(
                (tally.test, f"separated by rounding only, with no float gap: pairs {_some(tally.rounding_only)}")
            )
        if tally.by_round:
            bound = result.accuracy_bound is not None
            rows = [
                [str(r.round), _number(r.classes), _number(r.missed_pairs), *[_number(r.accuracy_bound, ".2%")] * bound]
                for r in tally.by_round
            ]
            summary.tables.append(
                Table(
                    f"{tally.test} by round", ["Round", "Classes", "Missed pairs", *["Accuracy bound"] * bound], rows, 0
                )
            )
    if wins := {(win.test, win.over): win.pairs for win in result.beats if win.pairs}:
        tests = list(dict.fromkeys(tally.test for tally in result.tests if not tally.skipped))
        beaten = [(str(place), test) for place, test in enumerate(tests, 1) if any(over == test for _, over in wins)]
        rows = [
            [f"{place} {test}", *(_number(wins.get((test, over), 0)) if over != test else "" for _, over in beaten)]
            for place, test in enumerate(tests, 1)
        ]
        summary.tables.append(
            Table(
                "Pairs that the row's test separates and the column's misses",
                ["Test", *(place for place, _ in beaten)],
                rows,
            )
        )
    if missed := [[tally.test, _pair(tally.smallest_missed[0])] for tally in result.tests if tally.smallest_missed]:
        summary.tables.append(Table("A smallest missed pair", ["Test", "Pair"], missed, 2))
    if result.conflicts:
        rows = [[_some(conflict.indices), _some(conflict.labels)] for conflict in result.conflicts[:SHOWN_ROWS]]
        title = f"Isomorphic graphs with conflicting class labels: {counted(len(result.conflicts), 'group')}"
        summary.tables.append(
            Table(
                title + " (--json has all)" * (len(result.conflicts) > SHOWN_ROWS), ["Graphs", "Class labels"], rows, 2
            )
        )
    return summary


def _tallies(result: Audit) -> Table:
    columns: dict[str, Any] = {
        "Classes": lambda t: _number(t.classes),
        "Missed pairs": lambda t: _number(t.missed_pairs),
    }
    if result.categories is not None:
        parts = result.categories if len(result.categories) > 1 else {}
        columns = {
            f"{name} ({size:,})": lambda t, name=name: _number(t.by_category[name]) for name, size in parts.items()
        }
        columns[f"{'All' if parts else 'Distinguished'} ({result.pairs:,})"] = lambda t: _number(t.distinguished)
    if result.unsound:
        columns["False splits"] = lambda t: _number(t.false_splits)
    if result.categories is None and any(tally.accuracy_bound is not None for tally in result.tests):
        columns["Accuracy bound"] = lambda t: _number(t.accuracy_bound, ".2%")
    if result.against:
        columns["Leaked"] = lambda t: _number(len(t.leaked))
    rows = [
        [
            t.test,
            *(NOT_KNOWN if t.skipped else cell(t) for cell in columns.values()),
            "skipped" if t.skipped else duration(t.seconds or 0),
        ]
        for t in result.tests
    ]
    return Table("Pairs distinguished" if result.categories else "", ["Test", *columns, "Time"], rows)


@summarise.register
def _search(result: Search) -> Summary:
    kind = "connected " * result.connected + "regular " * result.regular
    facts = [f"Exhaustive for all {kind}graphs on up to {counted(result.exhaustive_up_to, 'vertex', 'vertices')}"]
    if result.ruled_out:
        headline, facts = "No such pair exists: by the laws, the first test separates all that the second does", []
    elif result.pair:
        headline = f"Found a smallest pair, on {result.vertices} vertices: {' '.join(result.pair)}"
    else:
        headline = (
            "Interrupted" if result.interrupted else f"Stopped: {result.skipped}" if result.skipped else "No pair found"
        )
    remarks = [("Compare them", result.command)] if result.command else []
    return Summary(
        "Search",
        headline,
        [f"Missed by: {result.misses}", f"Separated by: {result.separates}", *facts],
        [],
        remarks=remarks,
    )


@summarise.register
def _trained(result: Trained) -> Summary:
    rows = [["Loss", _number(result.loss_before, ".3g"), _number(result.loss_after, ".3g")]]
    if result.accuracy_after is None:
        rows.append(
            ["Embedding distance", _number(result.distance_before, ".2g"), _number(result.distance_after, ".2g")]
        )
    else:
        rows.append(["Accuracy", _number(result.accuracy_before, ".1%"), _number(result.accuracy_after, ".1%")])
    facts = [
        f"{result.objective.capitalize()} training for {counted(result.epochs, 'epoch')} "
        f"on {counted(result.training_graphs, 'graph')}",
        f"Held out: {counted(result.held_out_graphs, 'graph')} ({result.held_out})",
        f"Labels used: {result.labels}",
    ]
    use = [("Use it as", f"{result.spec.partition(':')[0]}:weights={result.file}")]
    return Summary(
        "Training",
        f"Wrote {result.file}",
        facts,
        [Table("", ["Held out", "Before", "After"], rows)],
        remarks=use,
        specs={"model": result.spec},
    )


def _categories(result: Probe | Rpc) -> list[Table]:
    if not result.categories or not result.by_category or len(result.categories) < 2:
        return []
    rows = [[name, _number(size), _number(result.by_category[name])] for name, size in result.categories.items()]
    return [Table("", ["Category", "Pairs", "Different"], rows)]


@summarise.register
def _probe(result: Probe) -> Summary:
    same = result.pairs - result.distinguished - result.inconclusive
    facts = [
        f"Model: {result.model}",
        f"Run in {result.precision} with {counted(result.seeds, 'seed')} and {result.copies} copies of each graph",
        f"Different: the gap is over {result.margin} times the noise. Same: it is within the noise.",
        f"Labels used: {result.labels}",
    ]
    verdicts = f"{result.distinguished:,} different, {same:,} same, {result.inconclusive:,} inconclusive"
    headline = f"Of {counted(result.pairs, 'pair')}: {verdicts}"
    summary = Summary(f"Probe of {result.model.partition(':')[0]}", headline, facts, _categories(result))
    summary.alarms = [
        f"FAULT: the model {fault}. That does not count as telling graphs apart." for fault in result.faults
    ]
    summary.remarks, summary.specs = _outcome_remarks(result.ladder), {"model": result.model, **_specs(result.ladder)}
    if result.verdicts and result.gaps and result.noise:
        summary.tables.append(_closest_calls(list(zip(result.verdicts, result.gaps, result.noise, strict=True))))
    if result.ladder:
        rows = [
            [r.test, r.relation or "skipped", _pair(r.witness), _number(r.shortfall), _number(r.beyond)]
            for r in result.ladder
        ]
        summary.tables.append(Table("On the ladder", ["Test", "The model", "Witness", "Short", "Beyond"], rows, 3))
    return summary


def _closest_calls(pairs: list[tuple[str, float | None, float | None]]) -> Table:
    def clearness(place: int) -> tuple[bool, float]:
        verdict, gap, noise = pairs[place]
        ratio = gap / noise if gap and noise else 1e-300
        return verdict != "inconclusive", max(ratio / 100, 1 / ratio)

    shown = sorted(sorted(range(len(pairs)), key=clearness)[: SHOWN_ROWS // 2])
    rows = [[str(place), pairs[place][0], *(_number(value, ".2g") for value in pairs[place][1:])] for place in shown]
    title = "The closest calls (--json has all)" * (len(shown) < len(pairs))
    return Table(title, ["Pair", "Verdict", "Gap", "Noise"], rows, 2)


@summarise.register
def _rpc(result: Rpc) -> Summary:
    failures = result.reliability_failures
    facts = [
        f"Model: {result.model}",
        f"Protocol: RPC, seed {result.seed}",
        f"Reliability failures: {len(failures):,}",
        f"Labels used: {result.labels}",
    ]
    alarms = [f"UNRELIABLE: the control tells a graph from itself on pairs {_some(failures)}."] * bool(failures)
    headline = f"{result.distinguished:,} of {counted(result.pairs, 'pair')} distinguished"
    tables = _categories(result) or [
        Table("", ["Pairs", "Different"], [[_number(result.pairs), _number(result.distinguished)]], 0)
    ]
    return Summary(
        f"RPC of {result.model.partition(':')[0]}", headline, facts, tables, alarms, specs={"model": result.model}
    )
