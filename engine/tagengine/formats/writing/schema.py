"""The XML Schema of a task's inline XML."""

from __future__ import annotations

from collections.abc import Mapping

from tagengine.core.task import Task
from tagengine.formats.inline import quote

_SCHEMA = """\
<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema">
  <xs:element name="documents">
    <xs:complexType>
      <xs:sequence>
        <xs:element name="{root}" type="document" minOccurs="0" maxOccurs="unbounded"/>
      </xs:sequence>
    </xs:complexType>
  </xs:element>
  <xs:element name="{root}" type="document"/>
{types}  <xs:complexType name="field">
    <xs:simpleContent>
      <xs:extension base="xs:string">
        <xs:attribute name="label" type="xs:string"/>
      </xs:extension>
    </xs:simpleContent>
  </xs:complexType>
</xs:schema>
"""
_TYPE = """\
  <xs:complexType name="{name}" mixed="true">
    <xs:choice minOccurs="0" maxOccurs="unbounded">
{elements}    </xs:choice>
    <xs:attribute name="id" type="xs:string"/>
    <xs:attribute name="label" type="xs:string"/>
  </xs:complexType>
"""


def write(task: Task, stages: Mapping[str, Task] | None = None) -> str:
    """Accepts `<documents>` or one document alone, with each task's fields in any order."""
    tasks = {task.name: task, **(stages or {})}
    types = {name: f"stage{number}" if number else "document" for number, name in enumerate(tasks)}

    def declared(own: Task) -> str:
        nested = own.stages if own.items is None else {}
        inside = {own.element(label): types.get(nested.get(label, ""), "field") for label in own.labels}
        if own.items and own is task:
            inside = {tasks[name].root: types[name] for name in own.items}
        elements = (
            f'      <xs:element name={quote(name)} type="{type}"/>\n' for name, type in inside.items()
        )
        return _TYPE.format(name=types[own.name], elements="".join(elements))

    return _SCHEMA.format(root=task.root, types="".join(map(declared, tasks.values())))
