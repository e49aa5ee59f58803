"""A learned network for other tools: DOT to draw it, XMLBIF to query it, and ARFF to learn from its data."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from lxml import etree

from tagengine.core.compiled import Array
from tagengine.core.documents import Example
from tagengine.core.errors import InputError
from tagengine.core.table import Table
from tagengine.features.attributes import ATTRIBUTES
from tagengine.features.keys import NUMBER_BITS, TEXT_BITS
from tagengine.features.labelled import Labelled
from tagengine.features.matchers import PLACES
from tagengine.methods.bayes_net import BayesNet
from tagengine.methods.bayes_net.states import UNKNOWN

MAX_PROBABILITIES = 5_000_000
"""XMLBIF spells out every combination of parents. This many make a file of about 100 MB."""

# Weka validates what it reads.
_DOCTYPE = """<!DOCTYPE BIF [
<!ELEMENT BIF (NETWORK)> <!ATTLIST BIF VERSION CDATA #REQUIRED>
<!ELEMENT NETWORK (NAME, VARIABLE*, DEFINITION*)>
<!ELEMENT VARIABLE (NAME, OUTCOME*)> <!ATTLIST VARIABLE TYPE CDATA "nature">
<!ELEMENT DEFINITION (FOR, GIVEN*, TABLE)>
<!ELEMENT NAME (#PCDATA)> <!ELEMENT OUTCOME (#PCDATA)>
<!ELEMENT FOR (#PCDATA)> <!ELEMENT GIVEN (#PCDATA)> <!ELEMENT TABLE (#PCDATA)>
]>"""


class Node(NamedTuple):
    name: str
    values: list[str]
    parents: list[str]


def nodes(model: BayesNet) -> list[Node]:
    """The attributes, then the previous class if the network is dynamic, and last the class."""
    slots, states = range(len(model.values)), model.states
    names = [*(_node_name(model, slot) for slot in slots), "class"]
    values = [[_value_name(model, slot, at) for at in range(len(model.values[slot]))] for slot in slots]
    *attributes, last = (
        Node(name, _distinct(own or ["(other)"]), [names[parent] for parent in above])
        for name, own, above in zip(names, [*values, states.names], model.network.parents, strict=True)
    )
    if not model.options.dynamic:
        return [*attributes, last]
    previous = Node("previous class", _distinct([*(states.names[s] for s in states.inside), "(start)"]), [])
    return [*attributes, previous, last._replace(parents=[previous.name])]


def _node_name(model: BayesNet, slot: int) -> str:
    index, first, _, counted = model.extractor.slots[slot]
    template = model.extractor.templates[index]
    return f"{template} at {template.parts[counted - first][1]}" if template.window else str(template)


def _value_name(model: BayesNet, slot: int, at: int) -> str:
    key, template = model.values[slot].keys[at], model.extractor.templates[model.extractor.slots[slot, 0]]
    name, content = template.parts[0][0], int(key & (TEXT_BITS | NUMBER_BITS))
    if key == TEXT_BITS:
        return "(other)"
    if len(template.parts) > 1 or (name in ATTRIBUTES and ATTRIBUTES[name].is_text):
        return f"#{at + 1}"  # only a hash is stored
    try:
        if name in ATTRIBUTES:
            shown = ATTRIBUTES[name].show(None, 0, content)  # only text needs the tokens
        else:
            shown = f"class {content >> 8}" if content >> 8 else PLACES[content]
    except (IndexError, ValueError):
        raise InputError(f"the model is damaged: {template} has a value that cannot occur") from None
    return shown or "(none)"


def _distinct(names: Iterable[str]) -> list[str]:
    """Names that every format can hold, no two alike."""
    seen, distinct = Counter[str](), []
    for name in names:
        name = name if name.isprintable() else ascii(name)[1:-1]
        seen[name] += 1
        distinct.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return distinct


def to_dot(model: BayesNet) -> str:
    """The class has an arrow to most nodes, so those are drawn faint."""
    every = nodes(model)
    number = {node.name: at for at, node in enumerate(every)}
    lines = ["rankdir=LR", 'node [shape=box, style=rounded, fontname="Helvetica"]']
    for at, node in enumerate(every):
        style = ', style="rounded,filled", fillcolor=lightblue' if at >= len(model.values) else ""
        lines.append(f'n{at} [label="{node.name}"{style}]')  # a template's grammar has no quotes
    for at, node in enumerate(every):
        lines += (f"n{number[p]} -> n{at}{' [color=gray75]' * (p == 'class')}" for p in node.parents)
    return "digraph network {\n" + "".join(f"  {line};\n" for line in lines) + "}\n"


def to_xmlbif(model: BayesNet) -> str:
    every = nodes(model)
    sizes = {node.name: len(node.values) for node in every}
    cells = {node.name: math.prod(sizes[name] for name in (*node.parents, node.name)) for node in every}
    if sum(cells.values()) > MAX_PROBABILITIES:
        raise InputError(
            f"in XMLBIF this network has {sum(cells.values()):,} probabilities, over the limit of "
            f"{MAX_PROBABILITIES:,}; the largest table is that of {max(cells, key=cells.__getitem__)}. "
            "Leave out the nodes of many values with a decision list, or train with fewer parents"
        )
    root = etree.Element("BIF", VERSION="0.3")
    network = etree.SubElement(root, "NETWORK")
    _add(network, "NAME", _distinct([model.task.name]))
    for node in every:
        variable = etree.SubElement(network, "VARIABLE", TYPE="nature")
        _add(variable, "NAME", [node.name])
        _add(variable, "OUTCOME", node.values)
    for node, table in zip(every, _tables(model), strict=True):
        definition = etree.SubElement(network, "DEFINITION")
        _add(definition, "FOR", [node.name])
        _add(definition, "GIVEN", node.parents)
        _add(definition, "TABLE", [" ".join(map("{:.12g}".format, table.ravel().tolist()))])
    xml = etree.tostring(root, encoding="UTF-8", xml_declaration=True, doctype=_DOCTYPE, pretty_print=True)
    return xml.decode()


def _add(parent: etree._Element, tag: str, texts: Iterable[str]) -> None:
    for text in texts:
        etree.SubElement(parent, tag).text = text


def _tables(model: BayesNet) -> list[Array]:
    alpha, backoff = model.options.alpha, model.options.backoff
    tables = [model.network.probabilities(node, alpha, backoff) for node in range(len(model.values) + 1)]
    if not model.options.dynamic:
        return tables
    previous = model.arrays["steps"].sum(axis=1) + alpha
    return [*tables[:-1], previous / previous.sum(), model.step_probabilities]


def to_table(model: BayesNet, examples: Iterable[Example]) -> Table:
    """A row for each token of known class, and a column for each node. A value never seen is missing."""
    data = Labelled(list(examples), model.task)
    states, every = model.states.of(data), nodes(model)
    previous = [model.states.previous(data, states)] if model.options.dynamic else []
    codes = np.vstack([model.codes(data.tokens), *previous, states])[:, states != UNKNOWN]
    return Table([node.name for node in every], [node.values for node in every], codes.T)
