#!/bin/sh
# Makes sure that the named Debian packages are installed: says which are lacking, and installs them with apt-get.
# Without apt-get, or the right to use it, it lists them and fails.
set -eu

stop() {
    echo "$1" >&2
    echo "Once they are there, add PACKAGES= to the make command to go on without this check." >&2
    exit 1
}

if ! command -v dpkg-query >/dev/null || ! command -v apt-get >/dev/null; then
    stop "This system has no apt-get. Install its equivalents of these Debian packages: $*"
fi

lacking=
for package in "$@"; do
    dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed || lacking="$lacking $package"
done
[ -n "$lacking" ] || exit 0

echo "These packages are lacking:$lacking"
as_root=
if [ "$(id -u)" -ne 0 ]; then
    command -v sudo >/dev/null || stop "Install them as root: apt-get install$lacking"
    as_root=sudo
fi
echo "Installing them with ${as_root:+sudo }apt-get."
$as_root apt-get update -qq
# shellcheck disable=SC2086 # one word for each package
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends $lacking
