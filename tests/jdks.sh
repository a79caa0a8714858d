#!/usr/bin/env bash
# Prints the homes of the JDKs of the given feature versions, separated by colons, and installs those that are missing:
# 17 with apt, and any other with micromamba into the user's cache. JDK<version>_HOME names one that is elsewhere.
set -euo pipefail
cache=${XDG_CACHE_HOME:-$HOME/.cache}/rjit-tests

is_version() {
  if [[ -f $1/jre/lib/rt.jar ]]; then
    [[ $2 == 8 ]]
  elif [[ -f $1/release ]]; then
    grep -q "^JAVA_VERSION=\"$2\b" "$1/release"
  else
    # conda-forge's JDK 11 has no release file.
    [[ -f $1/lib/modules && $("$1/bin/javac" -version) =~ ^javac\ $2($|[.-]) ]]
  fi
}

find_jdk() {
  local named=JDK$1_HOME home
  for home in "${!named:-}" "${JAVA_HOME:-}" /usr/lib/jvm/* "$cache/jdk$1/lib/jvm" "$cache/jdk$1"; do
    if [[ -x $home/bin/javac ]] && is_version "$home" "$1"; then
      realpath "$home"
      return
    fi
  done
  return 1
}

install_jdk() {
  if [[ $1 == 17 ]] && make --no-print-directory -C "$(dirname "$0")/.." apt PACKAGES=openjdk-17-jdk-headless; then
    return
  fi
  command -v micromamba > /dev/null && micromamba create --quiet --yes --prefix "$cache/jdk$1" --channel conda-forge "openjdk=$1"
}

homes=()
for version; do
  if home=$(find_jdk "$version" || { install_jdk "$version" >&2 && find_jdk "$version"; }); then
    homes+=("$home")
  else
    echo "JDK $version is left out: install micromamba, or set JDK${version}_HOME." >&2
  fi
done
[[ ${#homes[@]} -gt 0 ]] || exit 1
IFS=:
echo "${homes[*]}"
