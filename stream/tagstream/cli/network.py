from __future__ import annotations

import click

import tagengine
from tagengine.core.errors import InputError
from tagengine.formats import Hints, Split, read_examples
from tagengine.methods.bayes_net import BayesNet, export
from tagstream.cli.options.files import files_argument, input_options, split_option
from tagstream.cli.options.training import read_list


@click.command("network")
@click.argument("model_name", metavar="MODEL")
@files_argument
@click.option(
    "--format", "form", type=click.Choice(["dot", "xmlbif", "arff"]), default="dot", help="What to write."
)
@click.option("--features", metavar="LIST_FILE", help="Export only the nodes that a decision list keeps.")
@split_option
@input_options
def command(
    model_name: str,
    files: tuple[str, ...],
    form: str,
    features: str | None,
    split: Split | None,
    hints: Hints,
) -> None:
    """Export the network of a bayes-net MODEL: as DOT to draw it, or as XMLBIF with its probabilities.

    With `--format arff`, write the examples in FILES, or on standard input, as the network sees them.
    """
    if form != "arff" and set(files) - {"-"}:
        raise click.UsageError("FILES are read only with --format arff")
    model = tagengine.load_model(model_name)
    if not isinstance(model, BayesNet):
        raise InputError(f"{model_name} is a {model.method} model; only a bayes-net model has a network")
    if features:
        whole, model = model, model.under(read_list(features))
        if not set(model.extractor.accepted) <= set(whole.extractor.accepted):
            raise InputError(f"{features} keeps features that the model was trained without")
    if form == "arff":
        examples = list(read_examples(files, split or model.task.split, hints.about(model.task)))
        if not any(example.spans for example in examples):
            raise InputError('nothing to export: give JSON Lines with "spans", or text with inline tags')
        text = export.to_table(model, examples).to_arff(model.task.name)
    else:
        text = export.to_dot(model) if form == "dot" else export.to_xmlbif(model)
    click.echo(text.encode(), nl=False)
