#!/usr/bin/env bash
# Runs a command with what it takes to build for aarch64 and to run the result under qemu, on Debian for x86-64.
# Debian's arm64 JDK 17 and C library are unpacked into the user's cache; the system gains no foreign architecture.
set -euo pipefail
project=$(dirname "$0")/..
cache=${XDG_CACHE_HOME:-$HOME/.cache}/rjit-tests/aarch64
target=aarch64-unknown-linux-gnu

if ! command -v aarch64-linux-gnu-gcc > /dev/null || ! command -v qemu-aarch64 > /dev/null; then
  make --no-print-directory -C "$project" apt PACKAGES='gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user'
fi

# unpack ARCHITECTURE FOLDER PACKAGES...
unpack() {
  local state=$cache/apt-$1 folder=$2
  local options=(-o "APT::Architecture=$1" -o "APT::Architectures=$1" -o "Dir::State::Lists=$state/lists"
    -o "Dir::State::status=$state/status" -o "Dir::Cache=$state/cache" -o APT::Sandbox::User="$(id -un)")
  shift 2
  mkdir -p "$state/lists/partial" "$state/cache/archives/partial" "$state/debs" "$folder"
  [[ -e $state/status ]] || { touch "$state/status" && apt-get -q "${options[@]}" update; }
  (cd "$state/debs" && apt-get -q "${options[@]}" download "$@")
  for package in "$state"/debs/*.deb; do
    dpkg-deb -x "$package" "$folder"
    rm "$package"
  done
}

if [[ ! -e $cache/root/complete ]]; then
  unpack arm64 "$cache/root" openjdk-17-jre-headless libc6 libgcc-s1 libstdc++6 zlib1g
  find "$cache/root/usr/lib/jvm" -type l -lname '/*' | while read -r link; do
    ln -sfr "$cache/root$(readlink "$link")" "$link"
  done
  touch "$cache/root/complete"
fi

# Where rustup cannot add the target, Debian's own recent compiler has it.
if [[ ! -e $cache/rust/complete && ! -d $(rustc --print target-libdir --target $target) ]] && ! rustup target add $target; then
  library=$(apt-cache depends libstd-rust-web-dev | grep -om1 'libstd-rust-web-[0-9.]*[0-9]')
  llvm=$(apt-cache depends "$library" | grep -om1 'libllvm[0-9]*')
  unpack arm64 "$cache/rust" libstd-rust-web-dev
  unpack amd64 "$cache/rust" rustc-web libstd-rust-web-dev "$library" "$llvm"
  touch "$cache/rust/complete"
fi
if [[ -e $cache/rust/complete ]]; then
  export RUSTC=$cache/rust/usr/bin/rustc LD_LIBRARY_PATH=$cache/rust/usr/lib/x86_64-linux-gnu
fi

export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
export RJIT_RUNNER="qemu-aarch64 -L $cache/root" RJIT_TARGET_JDK=$cache/root/usr/lib/jvm/java-17-openjdk-arm64
export RJIT_PATIENCE=${RJIT_PATIENCE:-10}
exec "$@"
