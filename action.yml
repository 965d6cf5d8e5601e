name: trajc
description: Check agents' traces against a .traj spec.
inputs:
  spec:
    description: The spec.
    required: true
  traces:
    description: Files and folders of traces, one on each line.
    required: true
  flags:
    description: More flags for `trajc check`, one on each line, such as `--known=known.json`.
    default: ""
  strict:
    description: Whether a warning fails the step.
    default: "true"
runs:
  using: composite
  steps:
    # Inputs go through the environment, so that none is read as a command.
    - run: '"$GITHUB_ACTION_PATH/.github/action/install"'
      shell: bash
      env:
        GH_TOKEN: ${{ github.token }}
        TRAJC_REPOSITORY: ${{ github.action_repository }}
        TRAJC_RELEASE: ${{ github.action_ref }}
    - run: '"$GITHUB_ACTION_PATH/.github/action/check"'
      shell: bash
      env:
        TRAJC_SPEC: ${{ inputs.spec }}
        TRAJC_INPUTS: ${{ inputs.traces }}
        TRAJC_FLAGS: ${{ inputs.flags }}
        TRAJC_STRICT: ${{ inputs.strict }}
