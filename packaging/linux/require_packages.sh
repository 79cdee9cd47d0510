#!/bin/sh
# Installs those of the named Debian or Ubuntu packages that are missing. Elsewhere it does nothing.
set -eu
command -v apt-get >/dev/null || exit 0

missing=
for package in "$@"; do
    # Newer releases renamed some libraries with a t64 suffix.
    dpkg-query -W -f '${Status}\n' "$package" "${package}t64" 2>/dev/null |
        grep -q 'ok installed' || missing="$missing $package"
done
[ -n "$missing" ] || exit 0

echo "Installing system packages:$missing"
as_root=
[ "$(id -u)" -eq 0 ] || as_root=sudo
$as_root apt-get update -qq
# shellcheck disable=SC2086
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
