"""Runs Weka as a program: the peer for PART, discretisation, ARFF and networks. Needs a JDK and Maven."""

import json
import os
import re
import subprocess
import tempfile
from pathlib import Path

from deploy.kafka import broker
from tests.needs import tool


def classpath():
    """Weka's jars, fetched on first use."""
    tool("java"), tool("mvn")
    return str(broker.jars("Weka", Path(__file__).with_suffix(".pom")) / "*")


def run(*args):
    """What a Weka class prints, given its name and options."""
    java = ["java", "-XX:+UseSerialGC", "-Dfile.encoding=UTF-8", "-cp", classpath()]
    with tempfile.TemporaryDirectory() as home:  # or Weka makes a folder in the user's
        done = subprocess.run([*java, *args], capture_output=True, env={**os.environ, "WEKA_HOME": home})
    if done.returncode or not done.stdout:  # Weka exits with 0 after most errors
        raise RuntimeError(f"{args[0]} failed:\n{done.stderr.decode()[-3000:]}")
    return done.stdout.decode()


def part_accuracy(train, held_out, min_leaf=2):
    """The share of one table that Weka's PART gets right, having learned from another."""
    with tempfile.TemporaryDirectory() as scratch:
        options = ["-M", str(min_leaf), "-o", "-v"]
        for option, table in {"-t": train, "-T": held_out}.items():
            path = Path(scratch, f"{len(options)}.arff")
            path.write_text(table.to_arff("table"), encoding="utf-8")
            options += [option, path]
        report = run("weka.classifiers.rules.PART", *options)
    return int(re.findall(r"Correctly Classified Instances +(\d+)", report)[-1]) / len(held_out.codes)


def network_options(search, start, parents, alpha=0.5):
    """BayesNet's options for the arguments of `structure.learn`."""
    package, name = "weka.classifiers.bayes.net", {"k2": "K2", "b": "HillClimber"}[search]
    flags = {"naive": "", "empty": "-N", "markov": "-N -mbc"}[start]
    return (
        f"-D -Q {package}.search.local.{name} -- -P {parents} {flags} -S BAYES "
        f"-E {package}.estimate.SimpleEstimator -- -A {alpha}"
    )


def networks(train, held_out, jobs, rounds=1):
    """Each job's `parents`, `posteriors` and `seconds` of search. A job is options or an XMLBIF file."""
    with tempfile.TemporaryDirectory() as scratch:
        paths = Path(scratch, "train.arff"), Path(scratch, "held-out.arff")
        for path, table in zip(paths, (train, held_out), strict=True):
            path.write_text(table.to_arff("table"), encoding="utf-8")
        printed = run(Path(__file__).with_name("WekaNetworks.java"), *paths, str(rounds), *jobs)
    return [json.loads(line) for line in printed.splitlines()]
