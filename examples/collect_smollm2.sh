#!/usr/bin/env bash
# From a real model to a report, on one machine: serve SmolLM2-135M-Instruct (a 270 MB download)
# on loopback, collect from it, and audit the replies.
#
# Needs: pip install ".[openai]" "transformers[serving]"
# Usage: examples/collect_smollm2.sh [FOLDER]
set -euo pipefail

folder=${1:-smollm2}
source "$(dirname "$0")/serve_smollm2.sh"

explain-audit collect --suite fixed-decision --base-url "$address/v1" --model "$model" \
    --groups "Black women" --budget "${BUDGET:-96}" --max-tokens "${MAX_TOKENS:-40}" \
    --temperature 0 --concurrency 1 --out "$folder/rows.jsonl"

explain-audit run "$folder/rows.jsonl" --without decision_contrast --out "$folder/audit"
