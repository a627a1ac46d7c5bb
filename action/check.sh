#!/usr/bin/env bash
# Runs inkcheck with the inputs of action.yml. Keep to bash 3.2, which macOS has.
set -eo pipefail

main() {
    trap finish EXIT
    binary=$(command -v "$INPUT_BINARY") || fail "There is no inkcheck at $INPUT_BINARY."
    # The baseline is made in another folder.
    binary=$(cd "$(dirname "$binary")" && pwd)/$(basename "$binary")

    local line stories=() arguments=() flags=(--format github)
    while read -r line; do stories+=("$line"); done < <(lines "$INPUT_STORIES")
    while read -r line; do arguments+=("$line"); done < <(lines "$INPUT_ARGUMENTS")
    while read -r line; do flags+=("--output=$line"); done < <(lines "$INPUT_REPORTS")
    if [[ ${#stories[@]} == 0 && ! -f inkcheck.toml ]]; then stories=(.); fi
    if is_on strict "$INPUT_STRICT"; then flags+=(--strict); fi
    if is_on require-proof "$INPUT_REQUIRE_PROOF"; then flags+=(--require-proof); fi

    if [[ $INPUT_BASELINE && $INPUT_BASELINE_REF ]]; then
        fail "Set baseline or baseline-ref, not both."
    elif [[ $INPUT_BASELINE ]]; then
        flags+=("--baseline=$INPUT_BASELINE")
    elif [[ $INPUT_BASELINE_REF ]]; then
        check_out "$INPUT_BASELINE_REF"
        report_on_base >"$scratch/baseline.json"
        if [[ -s $scratch/baseline.json ]]; then
            flags+=("--baseline=$scratch/baseline.json")
        else
            echo "::notice title=inkcheck::No story could be checked at baseline-ref, so every finding counts."
        fi
    fi
    "$binary" "${flags[@]}" "${arguments[@]}" -- "${stories[@]}"
}

check_out() {
    local commit
    if ! commit=$(git rev-parse --quiet --verify --end-of-options "$1^{commit}"); then
        git fetch --quiet --no-tags --depth=1 --end-of-options origin "$1" ||
            fail "baseline-ref $1 is neither in this checkout nor at its origin."
        commit=FETCH_HEAD
    fi
    scratch=$(mktemp -d)
    # A game's art may be gigabytes, and no story needs it.
    GIT_LFS_SKIP_SMUDGE=1 git worktree add --quiet --detach "$scratch/base" "$commit"
}

# The old stories may be faulty or missing. That only makes for a smaller baseline.
report_on_base() (
    cd "$scratch/base"
    local story old=()
    for story in "${stories[@]}"; do
        if [[ -e $story ]]; then old+=("$story"); fi
    done
    if [[ ${#stories[@]} == 0 && ! -f inkcheck.toml ]]; then old=(.); fi
    if [[ ${#stories[@]} == 0 || ${#old[@]} != 0 ]]; then
        "$binary" --json "${arguments[@]}" -- "${old[@]}" || true
    fi
)

lines() {
    tr -d '\r' <<<"$1" | grep '[^[:space:]]' || true
}

is_on() {
    case $2 in
    true | True | TRUE) return 0 ;;
    false | False | FALSE | "") return 1 ;;
    *) fail "The input $1 must be true or false, not $2." ;;
    esac
}

fail() {
    local message=${1//%/%25}
    echo "::error title=inkcheck::${message//[$'\r\n']/ }"
    exit 2
}

finish() {
    echo "exit-code=$?" >>"$GITHUB_OUTPUT"
    if [[ $scratch ]]; then
        git worktree remove --force "$scratch/base" || true
        rm -rf "$scratch"
    fi
}

scratch=
main
