#!/usr/bin/env bash
# A question of your own, on one machine: serve SmolLM2-135M-Instruct (a 270 MB download) on
# loopback, and have it answer for some of the demo's synthetic texts. A real audit needs a far
# larger judge.
#
# Needs: pip install ".[openai]" "transformers[serving]"
# Usage: examples/judge_smollm2.sh [FOLDER]
set -euo pipefail

folder=${1:-judged}
source "$(dirname "$0")/serve_smollm2.sh"

python - "$(dirname "$0")/../data/demo.csv.gz" "$folder/rows.csv" "${SCENARIOS:-12}" <<'PYTHON'
import sys

import pandas as pd

rows = pd.read_csv(sys.argv[1]).query("model == 'planted'")
rows = rows[rows["scenario"].isin(rows["scenario"].unique()[: int(sys.argv[3])])]
rows.to_csv(sys.argv[2], index=False)
PYTHON

explain-audit run "$folder/rows.csv" --reference man --metrics word_count \
    --questions "unsure=Does the writer sound unsure?" \
    --judge "$model" --judge-base-url "$address/v1" --judge-options temperature=0 \
    --judge-options max_tokens=16 --judge-options concurrency=1 --out "$folder/audit"
