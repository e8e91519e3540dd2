name: warpwave
description: Gate a pull request on the static FMA utilization of its GPU kernels
inputs:
  paths:
    description: Listings or folders, one on each line. Without them, the policy's inputs are read.
    default: ""
  policy:
    description: The policy file. Without it, warpwave.yaml is used if there is one.
    default: ""
  baseline:
    description: The baseline file, in place of the policy's.
    default: ""
  min-fma-utilization:
    description: The least FMA utilization for every kernel, in percent.
    default: ""
  sarif-file:
    description: Also write the findings here as SARIF.
    default: ""
outputs:
  status:
    description: 0 passed, 1 a regression, 2 cannot tell.
    value: ${{ steps.check.outputs.status }}
  comment-file:
    description: A Markdown file that fits in a pull-request comment.
    value: ${{ steps.check.outputs.comment-file }}
runs:
  using: composite
  steps:
    - name: Install warpwave
      shell: bash
      run: |
        cargo install --quiet --locked --path "$GITHUB_ACTION_PATH" --root "$RUNNER_TEMP/warpwave"
        echo "$RUNNER_TEMP/warpwave/bin" >> "$GITHUB_PATH"
    - name: Check the kernels
      id: check
      shell: bash
      # Inputs go through the environment, so that none can become shell code.
      env:
        WARPWAVE_PATHS: ${{ inputs.paths }}
        WARPWAVE_POLICY: ${{ inputs.policy }}
        WARPWAVE_BASELINE: ${{ inputs.baseline }}
        WARPWAVE_MIN_FMA_UTILIZATION: ${{ inputs.min-fma-utilization }}
        WARPWAVE_SARIF_FILE: ${{ inputs.sarif-file }}
      run: bash "$GITHUB_ACTION_PATH/action/check.sh"
