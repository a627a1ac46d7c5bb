#!/usr/bin/env bash
# Builds the inkcheck that comes with this action.
# Usage: build.sh digest | build.sh install FOLDER [CARGO_FLAG]...
set -euo pipefail
# Away from the game's folder, whose own Rust settings must not apply.
cd "$(dirname "$0")/.."

case $1 in
digest)
    # A branch or tag can move, so the cache goes by the source itself. An older system may not
    # run what a newer one built.
    digest=$(find Cargo.toml Cargo.lock src templates -type f -print0 | LC_ALL=C sort -z | xargs -0 cat |
        git hash-object --stdin)
    echo "digest=${ImageOS:-any}-$digest" >>"$GITHUB_OUTPUT"
    ;;
install)
    if ! command -v cargo >/dev/null; then
        echo "::error title=inkcheck::This runner has no cargo. Install Rust first, or set the input binary."
        exit 2
    fi
    cargo install --locked --path . --root "$2" "${@:3}"
    ;;
esac
