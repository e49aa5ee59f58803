"""Everything that knows about Kafka. Faust runs the agents; kafka-python does the rest."""

import logging

# Commands report Kafka's failures themselves, once. A service sets up its own handler.
for _client in ("aiokafka", "kafka"):
    logging.getLogger(_client).addHandler(logging.NullHandler())
