from typing import Any

from tagengine.methods.bayes_net import BayesNet
from tagengine.methods.chain import Chain
from tagengine.methods.naive_bayes import NaiveBayes
from tagengine.methods.rules import Rules
from tagengine.model import Model

METHODS: dict[str, type[Model[Any]]] = {
    "chain": Chain,
    "naive-bayes": NaiveBayes,
    "bayes-net": BayesNet,
    "rules": Rules,
}
