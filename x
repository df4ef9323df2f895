#!/usr/bin/env bash
# Sets up whatever is missing, then does one job. Tools that it installs go under ~/.cache/irpad.
set -euo pipefail
cd "$(dirname "$0")"

usage() {
  cat >&2 <<'END'
usage: ./x serve [--quick] [--port N]   serve the playground, and rebuild it when a file changes
       ./x build [--quick]              write the site and the npm package to dist/
       ./x test [native|wasm|browser]   run the tests; more words go to the test runner
       ./x bench [SUITE [WORKLOAD]]     time irpad beside its peers
       ./x fuzz TARGET [SECONDS]        fuzz one of text, files, definitions and pipelines
       ./x lint                         check format, lints and JavaScript types

--quick builds much sooner, and the result is larger and slower.
END
  exit 2
}

CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/irpad
WASM=wasm32-unknown-unknown
# Only for a machine whose own Rust cannot get the wasm target.
RUST_VERSION=1.96.0
TRUNK_VERSION=0.21.14

FUZZ_VERSION=0.13.2

say() { echo "x: $*" >&2; }
fail() { say "$*" && exit 1; }
have() { command -v "$1" >/dev/null; }
has_wasm_target() { have rustc && [ -d "$(rustc --print target-libdir --target $WASM)" ]; }

need_rust() {
  have cargo || need_wasm_target
}

need_wasm_target() {
  local home=$CACHE/rust-$RUST_VERSION conda
  has_wasm_target && return
  if [ ! -x "$home/bin/trunk" ]; then
    have rustup && rustup target add $WASM 2>/dev/null && return
    conda=$(command -v micromamba || command -v mamba || command -v conda) ||
      fail "needs Rust with the $WASM target: install rustup, or micromamba"
    say "installing Rust $RUST_VERSION for WebAssembly in $home"
    "$conda" create -q -y -p "$home" -c conda-forge \
      rust=$RUST_VERSION rust-std-$WASM=$RUST_VERSION trunk=$TRUNK_VERSION binaryen
  fi
  # Two compilers in one target folder would rebuild each other's work.
  export PATH=$home/bin:$PATH CARGO_TARGET_DIR=$PWD/target/web
}

# need_crate COMMAND CRATE VERSION
need_crate() {
  local home=$CACHE/$1-$3
  export PATH=$home/bin:$PATH
  have "$1" && [[ $("$1" --version) == *" $3"* ]] && return
  say "building $2 $3 in $home, which takes a few minutes, once"
  env -u CARGO_TARGET_DIR CARGO_PROFILE_RELEASE_OPT_LEVEL=1 cargo install --locked --root "$home" --version "$3" "$2"
}

need_wasm_tools() {
  need_wasm_target
  need_crate wasm-bindgen wasm-bindgen-cli "$(sed -n 's/^wasm-bindgen = "=\(.*\)"/\1/p' Cargo.toml)"
  need_crate trunk trunk $TRUNK_VERSION
  export TRUNK_SKIP_VERSION_CHECK=true
}

# need_packages FOLDER
need_packages() {
  have npm || fail "needs Node.js 20 or later, with npm"
  [ "$1/node_modules/.package-lock.json" -nt "$1/package-lock.json" ] || npm ci --prefix "$1" --no-audit --no-fund
}

need_chromium() {
  if [ -z "${CHROMIUM:-}" ] && ! have chromium && have apt-get && [ "$(id -u)" = 0 ]; then
    say "installing chromium"
    apt-get update -qq && apt-get install -y -qq chromium
  fi
  CHROMIUM=${CHROMIUM:-$(command -v chromium || command -v google-chrome || true)}
  export CHROMIUM
  [ -n "$CHROMIUM" ] || npx playwright install chromium
}

# The functions below run in subshells, so that the wasm toolchain never replaces the native one.

# site build|serve [--quick] [TRUNK'S OPTIONS]
site() (
  local job=$1 profile=--release
  shift
  [ "${1:-}" = --quick ] && profile=--release=false && shift
  need_wasm_tools
  need_packages .
  trunk "$job" $profile "$@"
)

test_native() (
  need_rust
  cargo test --workspace "$@"
)

test_wasm() (
  need_wasm_tools
  cargo test --target $WASM -p irpad-exec --tests "$@"
)

test_browser() (
  site build
  need_rust
  cargo build -p irpad-cli
  need_chromium
  IRPAD=${CARGO_TARGET_DIR:-$PWD/target}/debug/irpad npx playwright test --config tests/browser "$@"
)

bench() (
  site build
  need_rust
  cargo build --release -p irpad-cli
  need_chromium
  need_packages tests/bench
  IRPAD=${CARGO_TARGET_DIR:-$PWD/target}/release/irpad node tests/bench/run.js "$@"
)

fuzz() (
  need_rust
  need_crate cargo-fuzz cargo-fuzz $FUZZ_VERSION
  local target=${1:?needs a target} corpus=$PWD/target/fuzz/corpus/$1
  mkdir -p "$corpus"
  cargo fuzz run --sanitizer none --debug-assertions --codegen-units 8 --fuzz-dir tests/fuzz/targets \
    --target-dir target/fuzz "$target" "$corpus" tests/files www/examples \
    -- -max_total_time="${2:-900}" -max_len=4096 -timeout=10 -rss_limit_mb=4096
)

lint() (
  need_rust
  need_packages .
  cargo fmt --all --check
  npx prettier --check --log-level warn www web/site tests/browser tests/bench tests/parity index.html
  npx oxlint --deny-warnings www web/site tests
  npx tsc
  cargo clippy --workspace --all-targets -- -D warnings
  need_wasm_target
  cargo clippy --target $WASM -p irpad-app -p irpad-worker -- -D warnings
)

job=${1:-}
shift || usage
case $job:${1:-} in
  serve:* | build:*) site "$job" "$@" ;;
  test:) for kind in native wasm browser; do "test_$kind"; done ;;
  test:native | test:wasm | test:browser) "test_$1" "${@:2}" ;;
  bench:*) bench "$@" ;;
  fuzz:*) fuzz "$@" ;;
  lint:) lint ;;
  *) usage ;;
esac
