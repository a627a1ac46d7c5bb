name: inkcheck
description: Check ink and Yarn Spinner stories for crashes, softlocks and lines that no player can see
branding:
  icon: book-open
  color: purple

inputs:
  stories:
    description: Story files or folders, one on each line. By default those in inkcheck.toml, or without that file all in the repository
  strict:
    description: Fail on warnings too
    default: "false"
  require-proof:
    description: Fail if any line or possible fault is undecided
    default: "false"
  baseline:
    description: An earlier JSON report. Only findings that it lacks count
  baseline-ref:
    description: In place of baseline, a commit, branch or tag whose stories are checked to make one
  released:
    description: Shipped versions whose saves must survive, one on each line. Each is a file, a folder, or git:REVISION, which is fetched if need be
  reports:
    description: Files to write, one FORMAT=FILE on each line, such as sarif=ink.sarif
  arguments:
    description: More arguments for inkcheck, one on each line, such as --entry=shop.*
  working-directory:
    description: The folder that stories, baseline and reports start at, such as the path given to actions/checkout
  binary:
    description: An inkcheck that is already installed. By default the action builds and caches its own

outputs:
  exit-code:
    description: 0 for no error, 1 for an error in a story, 2 if inkcheck could not do the job
    value: ${{ steps.check.outputs.exit-code }}

runs:
  using: composite
  steps:
    - id: source
      if: inputs.binary == ''
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/build.sh" digest
    - id: cache
      if: inputs.binary == ''
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/inkcheck
        key: inkcheck-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.digest }}
    - if: inputs.binary == '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/build.sh" install "$RUNNER_TEMP/inkcheck"
    # Saved before the check, so that a story that fails doesn't cost a build each time.
    - if: inputs.binary == '' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/inkcheck
        key: ${{ steps.cache.outputs.cache-primary-key }}
    - id: check
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/check.sh"
      # Inputs pass through the environment, so that none is read as shell code.
      env:
        INPUT_STORIES: ${{ inputs.stories }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_REQUIRE_PROOF: ${{ inputs.require-proof }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_BASELINE_REF: ${{ inputs.baseline-ref }}
        INPUT_RELEASED: ${{ inputs.released }}
        INPUT_REPORTS: ${{ inputs.reports }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
        INPUT_WORKING_DIRECTORY: ${{ inputs.working-directory }}
        INPUT_BINARY: ${{ inputs.binary || format('{0}/inkcheck/bin/inkcheck', runner.temp) }}
