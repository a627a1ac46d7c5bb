#!/usr/bin/env bash
# Makes the files of a release from BINARIES/PLATFORM/inkcheck[.exe].
# Usage: package.sh BINARIES OUTPUT
set -euo pipefail

mkdir -p "$2"
root=$(realpath "$(dirname "$0")/..")
output=$(realpath "$2")
binaries=()
for binary in "$1"/*/inkcheck*; do
    platform=$(basename "$(dirname "$binary")")
    binaries+=("$platform=$binary")
    if [[ $binary == *.exe ]]; then
        python3 -m zipfile --create "$output/inkcheck-$platform.zip" "$binary" "$root/LICENSE"
    else
        # A CI artifact loses its mode.
        chmod +x "$binary"
        tar -czf "$output/inkcheck-$platform.tar.gz" -C "$(dirname "$binary")" inkcheck -C "$root" LICENSE
    fi
done
node "$root/npm/pack.js" "$output" "${binaries[@]}"
npm ci --silent --no-audit --no-fund --ignore-scripts --prefix "$root/editors/vscode"
node "$root/editors/vscode/pack.js" "$output" "${binaries[@]}"
cd "$output"
sha256sum inkcheck-* >SHA256SUMS
