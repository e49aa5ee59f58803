"""The XML Schema of a task's inline XML."""

from __future__ import annotations

from tagengine.core.task import Task
from tagengine.domains.scholarly import manuscript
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
  <xs:complexType name="document" mixed="true">
    <xs:choice minOccurs="0" maxOccurs="unbounded">
{fields}    </xs:choice>
    <xs:attribute name="id" type="xs:string"/>
  </xs:complexType>
  <xs:complexType name="field">
    <xs:simpleContent>
      <xs:extension base="xs:string">
        <xs:attribute name="label" type="xs:string"/>
      </xs:extension>
    </xs:simpleContent>
  </xs:complexType>
</xs:schema>
"""


def write(task: Task) -> str:
    """Accepts `<documents>` or one document alone, with the task's fields, flat and in any order."""
    names = [quote(task.element(label)) for label in task.labels]
    fields = "".join(f'      <xs:element name={name} type="field"/>\n' for name in names)
    if task.root == manuscript.NAME:
        fields += "".join(f'      <xs:element name="{root}" type="document"/>\n' for root in manuscript.TASKS)
    return _SCHEMA.format(root=task.root, fields=fields)
