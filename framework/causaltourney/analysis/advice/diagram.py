"""The user's causal graph, and the route to each effect that it allows."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from causaltourney.analysis.advice.contradictions import find_contradictions
from causaltourney.analysis.advice.formula import Formula, find_estimand
from causaltourney.analysis.advice.matching import check_typos, columns_of, spelling
from causaltourney.analysis.advice.routes import Method, Route
from causaltourney.analysis.advice.study import SEVERAL, Study
from causaltourney.errors import InputError, at
from causaltourney.formats.graphs import ARROW, MAX_BYTES, Graph, parse_graph
from causaltourney.formats.networks import is_network_file
from causaltourney.formats.tables.table import position
from causaltourney.formats.text import read_text
from causaltourney.learning.back_doors import minimal_set
from causaltourney.model.actions import Action
from causaltourney.model.graphs import Parents, ancestors, topological_order
from causaltourney.model.network import Network
from causaltourney.tournament.lookup import find_network

GraphSource = str | os.PathLike[str] | Network | Parents
"""A file, a graph as text, a network, or a mapping from each node to its parents."""
_SUBGROUP = "(the choice of the subgroup)"


@dataclass(frozen=True)
class Diagram:
    """A graph, and where it came from."""

    source: str
    graph: Graph

    @property
    def hidden(self) -> tuple[str, ...]:
        """The nodes that stand for no column."""
        return tuple(name for name in self.graph.parents if name in self.graph.latent)

    @property
    def observed(self) -> tuple[str, ...]:
        """The names and labels that may be columns', in a causal order."""
        graph = self.graph
        nodes = [name for name in topological_order(graph.parents) if name not in graph.latent]
        return (*nodes, *(graph.labels[name] for name in nodes if name in graph.labels))

    def matched(self, study: Study) -> Diagram:
        """The graph with the table's spellings. A node that is no column in use is hidden, and
        a column that is not drawn but comes before may cause any other."""
        with at(self.source):
            return replace(self, graph=_matched(self.graph, study))

    def route(self, study: Study, lever: str, actions: tuple[Action, ...]) -> Route:
        """The route that the graph gives, unless the rows contradict what it rests on."""
        route = self._drawn_route(study, lever, actions)
        if route.method.gives_estimate and (
            found := find_contradictions(study, route, self.graph.parents, self.graph.latent)
        ):
            return Route(lever, actions, Method.CONTRADICTED, contradictions=found)
        return route

    def _drawn_route(self, study: Study, lever: str, actions: tuple[Action, ...]) -> Route:
        """Adjust if some columns block every back door, and otherwise ask the do-calculus."""
        if lever not in ancestors(self.graph.parents, [study.target]):
            return Route(lever, actions, Method.NO_EFFECT)
        blocking = minimal_set(self.graph.parents, lever, study.target, self.graph.latent)
        if blocking is not None:
            return Route(lever, actions, Method.ADJUSTMENT, tuple(blocking), study.unclassified)
        estimand = find_estimand(self.graph.parents, self.graph.latent, lever, study.target)
        if estimand is None:
            return Route(lever, actions, Method.UNIDENTIFIABLE)
        design = study.design
        designed = design.weights is not None or design.clusters is not None
        if designed or not study.rows(None).targeted.all() or study.levers[lever].variable.numeric:
            named = f" ({study.request.cluster})" if study.request.cluster else ""
            raise InputError(
                f"no adjustment gives the effect of {lever} under this graph, and its formula "
                f"takes no doses, clusters{named}, weights or --among on the lever"
            )
        formula = Formula(study, estimand)
        return Route(lever, actions, Method.FORMULA, formula.columns, formula=formula)


def read_diagram(source: GraphSource) -> Diagram:
    """The graph in a text or a file, or that of a network or a scenario's first world."""
    if isinstance(source, Mapping):
        listed = {n: [above] if isinstance(above, str) else above for n, above in source.items()}
        parents: Parents = {parent: [] for above in listed.values() for parent in above} | listed
        return Diagram("the graph", Graph(parents, 'give the graph as text, with "{}" [latent]'))
    if isinstance(source, Network):
        hidden = frozenset(name for name, node in source.nodes.items() if node.hidden)
        how = "make it hidden, or give that column to --ignore"
        return Diagram("the graph", Graph(source.parents, how, hidden, declared=True))
    name = os.fspath(source)
    if re.search(rf"{ARROW}|\{{|\n", name) and not os.path.exists(name):
        return Diagram("the graph", parse_graph(name))
    if Path(name).suffix.lower() == ".toml" or is_network_file(name):
        return replace(read_diagram(find_network(name)), source=name)
    return Diagram(name, parse_graph(read_text(name, MAX_BYTES), name))


def _matched(graph: Graph, study: Study) -> Graph:
    names, aside = study.table.names, study.set_aside
    columns = columns_of(graph, [name for name in names if name != SEVERAL])
    unmatched = [node for node in graph.parents if node not in columns]
    meant = [*names, *(name for name, why in aside.items() if why != "ignored")]
    if graph.declared:
        meant = [name for name in meant if name not in columns.values()]
    check_typos(graph, [node for node in unmatched if position(node, aside) is None], meant)
    for name in (*study.outcome.columns, *study.levers):
        if name not in columns.values():
            cause = "has no node for" if position(name, graph.latent) is None else "makes latent"
            raise InputError(f"it {cause} the column {name}")
    for name in sorted({*study.before, *study.after} & set(columns.values())):
        raise InputError(f"it gives the role of {name}; drop its --before or --after")
    # A hidden node must not be taken for a column of the same name.
    spellings: dict[str, str] = {}
    hidden = {
        node: spellings.setdefault(
            node if graph.declared else spelling(node),
            f"{node} (hidden)" if node in names else node,
        )
        for node in unmatched
    }
    renamed = columns | hidden
    parents: dict[str, list[str]] = {renamed[node]: [] for node in graph.parents}
    for node, above in graph.parents.items():
        earlier = study.before if node in columns else ()
        joined = (*parents[renamed[node]], *(renamed[parent] for parent in above), *earlier)
        parents[renamed[node]] = list(dict.fromkeys(joined))
    parents |= {name: [] for name in study.before}
    topological_order(parents)
    latent = set(hidden.values())
    if study.target == SEVERAL:
        parents[SEVERAL] = list(study.outcome.columns)
    # To choose rows by a column makes its causes depend on one another, as a common cause would.
    if chosen := ancestors(parents, [name for name in study.subgroup if name in parents]):
        for lever in chosen & set(study.levers):
            raise InputError(f"by it, --among chooses rows by what follows {lever}")
        if any(len(parents[name]) > 1 for name in chosen):
            parents = {
                n: [*above, _SUBGROUP] if n in chosen else above for n, above in parents.items()
            }
            parents[_SUBGROUP], latent = [], {*latent, _SUBGROUP}
    return Graph(parents, graph.how_to_hide, frozenset(latent))
