#!/usr/bin/env bash
# The Action's second step: annotations go to the log, and the Markdown report to the job summary.
set -u
comment=$(mktemp "$RUNNER_TEMP/warpwave-XXXXXX")
arguments=(check --format github --output "markdown=$comment")
[ -z "${WARPWAVE_POLICY:-}" ] || arguments+=("--policy=$WARPWAVE_POLICY")
[ -z "${WARPWAVE_BASELINE:-}" ] || arguments+=("--baseline=$WARPWAVE_BASELINE")
[ -z "${WARPWAVE_MIN_FMA_UTILIZATION:-}" ] || arguments+=("--min-fma-utilization=$WARPWAVE_MIN_FMA_UTILIZATION")
[ -z "${WARPWAVE_SARIF_FILE:-}" ] || arguments+=(--output "sarif=$WARPWAVE_SARIF_FILE")
while IFS= read -r path; do
  # A path must not be taken for an option.
  [ -z "$path" ] || arguments+=("${path/#-/./-}")
done <<<"${WARPWAVE_PATHS:-}"

warpwave "${arguments[@]}"
status=$?
cat "$comment" >>"$GITHUB_STEP_SUMMARY"
printf 'status=%s\ncomment-file=%s\n' "$status" "$comment" >>"$GITHUB_OUTPUT"
exit "$status"
