#!/usr/bin/env bash
# Runs inkcheck with the inputs of action.yml. Keep to bash 3.2, which macOS has.
set -eo pipefail

main() {
    trap finish EXIT
    binary=$(command -v "$INPUT_BINARY") || fail "There is no inkcheck at $INPUT_BINARY."
    # The baseline is made in another folder.
    binary=$(cd "$(dirname "$binary")" && pwd)/$(basename "$binary")
    cd -- "${INPUT_WORKING_DIRECTORY:-.}" || fail "working-directory $INPUT_WORKING_DIRECTORY is no folder."

    local line stories=() arguments=() flags=(--format github)
    # A whole path would lead the baseline's run to the new story.
    while read -r line; do stories+=("$(relative "$line")"); done < <(lines "$INPUT_STORIES")
    while read -r line; do arguments+=("$line"); done < <(lines "$INPUT_ARGUMENTS")
    while read -r line; do flags+=("--output=$line"); done < <(lines "$INPUT_REPORTS")
    if [[ ${#stories[@]} == 0 && ! -f inkcheck.toml ]]; then stories=(.); fi
    if is_on strict "$INPUT_STRICT"; then flags+=(--strict); fi
    if is_on require-proof "$INPUT_REQUIRE_PROOF"; then flags+=(--require-proof); fi
    while read -r line; do add_release "$line"; done < <(lines "$INPUT_RELEASED")

    if [[ $INPUT_BASELINE && $INPUT_BASELINE_REF ]]; then
        fail "Set baseline or baseline-ref, not both."
    elif [[ $INPUT_BASELINE ]]; then
        flags+=("--baseline=$INPUT_BASELINE")
    elif [[ $INPUT_BASELINE_REF =~ ^0{40,}$ ]]; then
        # What github.event.before holds for a branch's first push.
        echo "::notice title=inkcheck::baseline-ref names no commit, so every finding counts."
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

# A shallow checkout may lack the revision.
add_release() {
    local revision=${1#git:} commit
    if [[ $1 != git:* ]]; then
        flags+=("--released=$1")
        return
    fi
    find_repository released
    if ! commit_of "$revision" >/dev/null; then
        commit=$(fetch "$revision" </dev/null) ||
            fail "released $1 is neither in this checkout nor at its origin. Give a branch, a tag or a whole commit id."
        echo "::notice title=inkcheck::The released $1 is the commit $commit."
        revision=$commit
    fi
    flags+=("--released=git:$revision")
}

# Lays the old files out as the new ones are, and sets `base` to the working folder's twin.
check_out() {
    local commit tree
    find_repository baseline-ref
    commit=$(commit_of "$1" || fetch "$1") ||
        fail "baseline-ref $1 is neither in this checkout nor at its origin. Give a branch, a tag or a whole commit id."
    scratch=$(mktemp -d)
    if [[ $repository == . ]]; then
        tree=$scratch/base
        base=$tree/$(git rev-parse --show-prefix)
    else
        base=$scratch/base
        tree=$base/$repository
    fi
    # A game's art may be gigabytes, and no story needs it.
    GIT_LFS_SKIP_SMUDGE=1 git -C "$repository" worktree add --quiet --detach "$tree" "$commit"
    worktree=$tree
    mkdir -p "$base"
    if [[ $repository != . && -f inkcheck.toml ]]; then cp inkcheck.toml "$base"; fi
}

# actions/checkout with `path:` puts the repository below the working folder.
find_repository() {
    repository=.
    if git rev-parse --git-dir >/dev/null 2>&1; then return; fi
    local story found=()
    while read -r repository; do
        for story in "${stories[@]:-.}"; do
            story=./${story#./}
            if [[ $story == ./. || $story == ./ || $story/ == "$repository"/* ]]; then
                found+=("$repository")
                break
            fi
        done
    done < <(find . -mindepth 1 -type d -exec test -e '{}/.git' ';' -prune -print)
    [[ ${#found[@]} == 1 ]] ||
        fail "$1 needs the stories to be in one git checkout, but found ${#found[@]}. Name it in working-directory."
    repository=${found[0]}
}

commit_of() {
    git -C "$repository" rev-parse --quiet --verify --end-of-options "$1^{commit}"
}

# A shallow checkout lacks `origin/main` and `HEAD~2`, and its origin knows neither name.
fetch() {
    local name=${1%%[~^]*} depth=1 flags=(--quiet --no-tags)
    local steps=${1#"$name"}
    local rest=$steps step='^([~^])([0-9]*)(.*)$'
    while [[ $rest =~ $step ]]; do
        depth=$((depth + 10#${BASH_REMATCH[2]:-1}))
        rest=${BASH_REMATCH[3]}
    done
    name=${name#refs/remotes/}
    name=$(commit_of "$name" || echo "${name#origin/}")
    # A depth would cut a whole history short for the steps that follow.
    if [[ $(git -C "$repository" rev-parse --is-shallow-repository) == true ]]; then flags+=("--depth=$depth"); fi
    git -C "$repository" fetch "${flags[@]}" --end-of-options origin "$name" && commit_of "FETCH_HEAD$steps"
}

# The old stories may be faulty or missing. That only makes for a smaller baseline.
report_on_base() (
    cd "$base"
    local story old=()
    for story in "${stories[@]}"; do
        if [[ -e $story ]]; then old+=("$story"); fi
    done
    if [[ ${#stories[@]} == 0 && ! -f inkcheck.toml ]]; then old=(.); fi
    if [[ ${#stories[@]} == 0 || ${#old[@]} != 0 ]]; then
        "$binary" --json "${arguments[@]}" -- "${old[@]}" || true
    fi
)

relative() {
    if [[ $1 == "$PWD" ]]; then echo .; else printf '%s\n' "${1#"$PWD"/}"; fi
}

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
    if [[ $worktree ]]; then git -C "$repository" worktree remove --force "$worktree" || true; fi
    if [[ $scratch ]]; then rm -rf "$scratch"; fi
}

scratch=
worktree=
main
