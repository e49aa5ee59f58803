"""`driver.py` relies on parts of Faust and aiokafka that may change in any release.

When a test here fails after an upgrade, read the part that it names, adapt the driver, run the Kafka and
fault tests, and record the new state with `python tests/stream/kafka/test_private_parts.py`.
"""

import ast
import hashlib
import inspect
import json
import re
from pathlib import Path
from pkgutil import resolve_name

import pytest

import tagstream
from tagstream.kafka import driver

RECORDED = Path(__file__).with_name("private_parts.json")
LIBRARIES = ("faust", "aiokafka", "mode")
STOCK = "faust.transport.drivers.aiokafka"
STATE = "aiokafka.consumer.subscription_state"
# What the driver calls, reads or replaces. What it overrides is found by `overridden`.
USED = {
    "aiokafka.client:AIOKafkaClient": "force_metadata_update",
    "aiokafka.codec": "snappy_decode",
    "aiokafka.consumer.consumer:AIOKafkaConsumer": "_coordinator _subscription",
    "aiokafka.consumer.fetcher": "MemoryRecords PartitionRecords",
    "aiokafka.consumer.group_coordinator:GroupCoordinator": "check_errors fetch_committed_offsets",
    f"{STATE}:Assignment": "state_value",
    f"{STATE}:TopicPartitionState": "lso position has_valid_position",
    "aiokafka.record.default_records": "_DefaultRecordBatchPy",
    "aiokafka.record.default_records:_DefaultRecordBatchPy": "_buffer",
    "aiokafka.record.memory_records": "_MemoryRecordsPy",
    "aiokafka.record.memory_records:_MemoryRecordsPy": "_next_slice",
    "faust.tables.recovery:Recovery": "completed",
    "faust.transport.consumer:Consumer": "_acked _acked_index flow_active stop_flow",
    "faust.transport.consumer:ThreadDelegateConsumer": "_thread",
    "faust.types.tuples": "ConsumerMessage",
    f"{STOCK}:AIOKafkaConsumerThread": "_ensure_consumer",
    f"{STOCK}:Producer": "_ensure_producer",
    "mode.threads:QueueServiceThread": "call_thread",
}
PUBLIC_IMPORTS = re.compile(
    r"faust|mode|faust\.exceptions\.\w+|aiokafka\.(abc|errors(\.\w+)?|[A-Z]\w+)"
    r"|aiokafka\.(conn\.create_conn|partitioner\.DefaultPartitioner|protocol\.metadata\.MetadataRequest)"
)


def is_theirs(thing):
    return thing.__module__.split(".")[0] in LIBRARIES


def overridden():
    for ours in vars(driver).values():
        if inspect.isclass(ours) and ours.__module__ == driver.__name__:
            # Only its own: before Python 3.12, a protocol adds a function to each subclass.
            functions = inspect.getmembers_static(ours, inspect.isfunction)
            for name in [
                name for name, each in functions if name in vars(ours) and each.__module__ == driver.__name__
            ]:
                if base := next((c for c in ours.__mro__ if is_theirs(c) and name in vars(c)), None):
                    yield f"{base.__module__}:{base.__name__}", name


def parts():
    used = [(owner, name) for owner, names in USED.items() for name in names.split()]
    return {f"{owner} {name}" for owner, name in [*used, *overridden()]}


def fingerprint(part):
    """Of its definition, or for an attribute, of the lines that mention it. None if it is gone."""
    path, name = part.split()
    try:
        owner = resolve_name(path)
    except (ImportError, AttributeError):
        return None
    try:
        source = inspect.getsource(vars(owner)[name])
    except (KeyError, TypeError, OSError):
        source = "\n".join(re.findall(rf"(?m)^.*\b{name}\b.*$", inspect.getsource(owner)))
    return hashlib.sha256(source.encode()).hexdigest()[:12] if source else None


def private_names(tree):
    """Underscore attributes and imports, but for those that the file itself defines."""
    nodes = list(ast.walk(tree))
    attributes = [node for node in nodes if isinstance(node, ast.Attribute)]
    used = {node.attr for node in attributes} | {node.name for node in nodes if isinstance(node, ast.alias)}
    own = {node.name for node in nodes if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)}
    own |= {n.attr for n in attributes if isinstance(n.ctx, ast.Store) and ast.unparse(n.value) == "self"}
    return {name for name in used - own if re.match(r"_[^_]", name)}


def library_imports(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            names = (prefix + alias.name for alias in node.names)
            yield from (name for name in names if name.split(".")[0] in LIBRARIES)


@pytest.mark.parametrize("part", json.loads(RECORDED.read_text()))
def test_a_private_part_is_unchanged(part):
    now = fingerprint(part)
    assert now, f"{part} is gone, and kafka/driver.py relies on it. {__doc__}"
    assert now == json.loads(RECORDED.read_text())[part], f"{part} has changed. {__doc__}"


def test_every_private_part_that_the_driver_uses_is_recorded():
    assert parts() == set(json.loads(RECORDED.read_text()))
    assert not private_names(ast.parse(inspect.getsource(driver))) - {part.split()[1] for part in parts()}


def test_no_other_file_uses_a_private_part():
    found = []
    for path in set(Path(tagstream.__file__).parent.rglob("*.py")) - {Path(driver.__file__)}:
        tree = ast.parse(path.read_text())
        imports = list(library_imports(tree))
        names = [name for name in imports if not PUBLIC_IMPORTS.fullmatch(name)]
        if imports or path.parent.name == "kafka":
            names += private_names(tree)
            imported = {part for name in imports for part in (name.split(".")[0], name.split(".")[-1])}
            imported.discard("abc")  # whose classes are there to be subclassed
            for node in ast.walk(tree):  # neither subclassed nor patched
                targets = getattr(node, "bases", None) or getattr(node, "targets", [])
                names += [name for name in map(ast.unparse, targets) if name.split(".")[0] in imported]
        found += [f"{path.name}: {name}" for name in names]
    assert not found, "Move these to kafka/driver.py"


if __name__ == "__main__":
    RECORDED.write_text(json.dumps({part: fingerprint(part) for part in sorted(parts())}, indent=2) + "\n")
