"""What a result was made from and with, so that it can be reproduced and compared."""

import platform
from collections.abc import Iterable
from dataclasses import asdict
from datetime import UTC, datetime
from importlib import metadata
from typing import Any

from explain_audit.core.commands import as_argument, command
from explain_audit.core.files import legible
from explain_audit.core.version import __version__
from explain_audit.options.plan import OPERATIONAL, Options
from explain_audit.options.plan_file import Request
from explain_audit.read import Table
from explain_audit.read.files.columnar import DATAFRAME
from explain_audit.scoring.choice import ChosenMetrics
from explain_audit.scoring.versions import code_version, describe_models, masking_lexicons
from explain_audit.text import TEXT_PACKAGES, TEXT_VERSION

#: The packages that do work in every audit. Each stage names its further ones.
_ALWAYS = ("numpy", "pandas", "pyarrow", "pydantic", "scipy", "statsmodels", *TEXT_PACKAGES)


def describe(
    request: Request, table: Table, chosen: ChosenMetrics, of_analyses: Iterable[str]
) -> dict[str, Any]:
    plan, file, metrics = table.plan, request.file, chosen.computed.values()
    models = chosen.models(plan)
    packages = {*_ALWAYS, *table.packages, *of_analyses}
    packages.update(*(metric.packages for metric in metrics))
    packages.update(*(model.packages for model in models.values()))
    if plan.scheduler:
        packages.add("distributed")
    asked = request.options.to_json()
    return {
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
        "inputs": [asdict(source) | {"path": legible(source.path)} for source in table.sources],
        "plan_file": file
        and {"path": legible(file.path), "sha256": file.sha256, "overridden": request.overridden},
        "asked": {
            name: asked[name]
            for name in asked
            if name in request.given or (file and name in file.stated)
        },
        "command": _command(request, table),
        "system": {**table.system, **plan.system},
        "packages": {"explain-audit": __version__, "python": platform.python_version()}
        | {name: metadata.version(name) for name in sorted(packages)},
        "lexicons": {name: lexicon.version for name, lexicon in chosen.lexicons.items()},
        "masking_lexicons": masking_lexicons(),
        "text_version": TEXT_VERSION,
        "metric_versions": {metric.name: metric.version for metric in metrics},
        "scoring_code": code_version(metrics).hex(),
        "embedding_model": describe_models(models),
    }


def _command(request: Request, table: Table) -> str:
    """The command that repeats the run, or the Python call where no command can."""
    file, values = request.file, request.options.to_json()
    given = {k: v for k, v in values.items() if k in request.given and k not in OPERATIONAL}
    paths = [s.path for s in table.sources if s.path not in table.plan.join]
    in_memory = any(source.path == DATAFRAME for source in table.sources)
    direct = Options.parse({name: getattr(request.options, name) for name in given})
    only_python = any(
        not isinstance(v, str) for v in (*(direct.metrics or ()), *direct.lexicons.values())
    )
    has_a_function = callable(direct.judge) or callable(direct.records)
    if in_memory or only_python or has_a_function or direct.gate or direct.system:
        given |= {"plan": file.path} if file else {}
        arguments = [
            "data" if in_memory else repr(paths),
            *(f"{k}={v!r}" for k, v in given.items()),
        ]
        return f"explain_audit.audit({', '.join(arguments)})"
    planned = ["--plan", as_argument(file.path)] if file else []
    words = [*map(as_argument, paths), *planned, *direct.as_flags(given)]
    return command("run", *words, "--out", "audit")
