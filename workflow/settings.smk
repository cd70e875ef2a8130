"""The settings of the workflow, and what it needs to know about the programs' options."""

import base64
import json
import os
import shlex
from pathlib import Path

from snakemake.exceptions import WorkflowError

DEFAULTS = {
    "task": "search",
    "fasta": None,
    "queries": "",
    "database": "database.swdb",
    "output": "hits.tsv",
    "shards": 4,
    "split": "auto",
    "options": "",
    "mkdb_options": "",
    "device": "",
    "threads": 4,
    "work": "sw-work",
}
BLAST_SPELLINGS = {
    "-num_iterations": "--iterations",
    "-in_msa": "--query-msa",
    "-in_pssm": "--in-pssm",
    "-out_pssm": "--out-pssm",
    "-out_ascii_pssm": "--out-ascii-pssm",
    "-seqidlist": "--ids",
    "-negative_seqidlist": "--exclude-ids",
    "-matrix": "--matrix",
}


def settings_as_typed():
    """Snakemake strips the quotes from each end of a --config value, and hands these values to a
    cluster's jobs through a shell that may expand them. So they are taken from its arguments, which
    are then replaced by one harmless word."""
    if "packed" in config:
        return json.loads(base64.b16decode(config["packed"][1:]))
    arguments = workflow.config_settings.config_args or []
    given = dict(config)
    for name, _, text in (argument.partition("=") for argument in arguments):
        if isinstance(given.get(name), str) and given[name] == text.strip("'\""):
            is_quoted = len(text) > 1 and text[0] == text[-1] and text[1:-1] == given[name]
            given[name] = given[name] if is_quoted else text
    arguments[:] = ["packed=x" + base64.b16encode(json.dumps(given).encode()).decode()]
    return given


def checked(given):
    for name in given.keys() - DEFAULTS.keys():
        raise WorkflowError(f"unknown setting '{name}'; the settings are {', '.join(DEFAULTS)}")
    settings = {**DEFAULTS, **given}
    if settings["task"] not in ("search", "cluster"):
        raise WorkflowError(f"'task' takes search or cluster, not '{settings['task']}'")
    if settings["task"] == "cluster":
        settings["output"] = given.get("output", "clusters.tsv")
        if settings["queries"] or settings["split"] != "auto":
            raise WorkflowError("task=cluster takes no 'queries', and --split goes in 'options'")
    for name in "shards", "threads":
        if not str(settings[name]).isdecimal() or int(settings[name]) < 1:
            raise WorkflowError(f"'{name}' takes a number from 1 up, not '{settings[name]}'")
    for name in "queries", "database", "output", "work":
        if isinstance(settings[name], list):
            raise WorkflowError(f"'{name}' takes one path, not a list")
    if settings["split"] not in ("auto", "database", "queries"):
        raise WorkflowError(f"'split' takes auto, database or queries, not '{settings['split']}'")
    return settings


def required(settings, name):
    if not settings[name]:
        raise WorkflowError(f"the setting '{name}' is missing; add --config {name}=FILE")
    return settings[name]


class Options:
    """A command line, as one text or a list of words."""

    def __init__(self, settings, name):
        given = settings[name] or ""
        try:
            self.words = shlex.split(given) if isinstance(given, str) else list(map(str, given))
        except ValueError as error:
            raise WorkflowError(f"the setting '{name}' cannot be split into words: {error}")

    def _places(self, names):
        """The value of each of these options, and the indices of its words."""
        for i, word in enumerate(self.words):
            name, joined, value = word.partition("=")
            if BLAST_SPELLINGS.get(name, name) in names:
                yield (value, [i]) if joined else ("".join(self.words[i + 1 : i + 2]), [i, i + 1])

    def values(self, *names):
        return [value for value, _ in self._places(names)]

    def files(self, *names):
        """A folder stands for the taxonomy's files in it."""
        values = self.values(*names)
        dumps = (path for value in values for path in sorted(Path(value).glob("*.dmp")) if value)
        return [path for path in (*values, *map(str, dumps)) if os.path.isfile(path)]

    def without(self, *names):
        gone = {i for _, indices in self._places(names) for i in indices}
        return [word for i, word in enumerate(self.words) if i not in gone]
