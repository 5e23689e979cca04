import json
from collections import defaultdict

from explain_audit.collect.narrowing import agenda_of_suite
from explain_audit.options.collection import CollectOptions


def planned(suite, **options):
    """The requests that `collect` would make."""
    settings = CollectOptions.parse({"suite": suite, "model": "m", "dry_run": True, **options})
    agenda = agenda_of_suite(settings)
    assignments = agenda.within(settings.budget, agenda.protocol | settings.recorded())
    return [request for requests in assignments for request in requests]


def read_rows(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def grouped(rows, *keys):
    groups = defaultdict(list)
    for row in rows:
        groups[tuple(row[key] for key in keys)].append(row)
    return groups
