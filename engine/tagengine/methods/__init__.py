from typing import Any

from tagengine.core.domains import Registry
from tagengine.core.errors import InputError
from tagengine.methods.bayes_net import BayesNet
from tagengine.methods.chain import Chain
from tagengine.methods.model import Model
from tagengine.methods.naive_bayes import NaiveBayes
from tagengine.methods.rules import Rules

_OWN: dict[str, type[Model[Any]]] = {
    "chain": Chain,
    "naive-bayes": NaiveBayes,
    "bayes-net": BayesNet,
    "rules": Rules,
}
METHODS = Registry("methods", "METHODS", _OWN)


def model_class(name: str) -> type[Model[Any]]:
    if name not in METHODS:
        raise InputError(f"no method is called {name!r}; choose from {', '.join(METHODS)}")
    return METHODS[name]
