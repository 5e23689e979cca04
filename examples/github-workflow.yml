# Copy this to .github/workflows/ in the repository that holds your model or prompts. It expects
# a plan in audit.toml, explain-audit in requirements.txt, and a script of your own that asks the
# model and writes rationales.jsonl.
name: Explanations

on: pull_request

permissions:
  contents: read

jobs:
  audit:
    runs-on: ubuntu-latest
    env:
      EXPLAIN_AUDIT_CACHE: ${{ github.workspace }}/.cache/explain-audit
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
          cache: pip
      - run: pip install -r requirements.txt
      - name: Reuse the scores of unchanged texts
        uses: actions/cache@v4
        with:
          path: ${{ env.EXPLAIN_AUDIT_CACHE }}
          key: explain-audit-${{ github.sha }}
          restore-keys: explain-audit-
      - run: python generate_rationales.py rationales.jsonl
      # --no-text keeps what was written about people out of the uploaded files.
      - run: explain-audit run rationales.jsonl --plan audit.toml --no-text --out audit
      - run: cat audit/summary.md >> "$GITHUB_STEP_SUMMARY"
      # Exit 1 is a disparity and exit 3 too little evidence. Both fail the job.
      - run: explain-audit gate audit --junit audit/gate.xml
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: audit
          path: audit
