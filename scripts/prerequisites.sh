# shellcheck shell=bash
# Installs what a Debian or Ubuntu machine lacks, and says what to install anywhere else.

RUST_VERSION=1.95
export PATH="${CARGO_HOME:-$HOME/.cargo}/bin:$PATH"

have() {
  command -v "$1" >/dev/null
}

as_root() {
  if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

# Takes what is needed in words, and then the packages that provide it.
install_packages() {
  local what=$1
  shift
  if ! have apt-get; then
    echo "Install $what, and run this again." >&2
    exit 1
  fi
  if [ "$(id -u)" -ne 0 ] && ! have sudo; then
    echo "Ask an administrator to run: apt-get install $*" >&2
    exit 1
  fi
  echo "Installing $what" >&2
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$@" >&2
}

is_at_least() {
  [ "$(printf '%s\n' "$1" "$2" | sort -V | head -n 1)" = "$2" ]
}

have_postgres() {
  local program
  for program in "$(command -v postgres)" /usr/lib/postgresql/*/bin/postgres; do
    if [ -x "$program" ] && is_at_least "$("$program" --version | cut -d ' ' -f 3)" 15; then
      return 0
    fi
  done
  return 1
}

need_postgres() {
  have_postgres || install_packages "PostgreSQL 15 or later" postgresql
  if ! have_postgres; then
    echo "This system's PostgreSQL is older than 15; see https://www.postgresql.org/download/" >&2
    exit 1
  fi
}

need_rust() {
  have cc || install_packages "a C compiler" build-essential
  have curl || install_packages curl curl ca-certificates
  if have cargo && is_at_least "$(rustc --version | cut -d ' ' -f 2)" "$RUST_VERSION"; then
    return
  fi
  echo "Installing Rust $RUST_VERSION for this user" >&2
  if ! have rustup; then
    curl --proto '=https' -sSf https://sh.rustup.rs | sh -s -- -y --no-modify-path --default-toolchain none
  fi
  rustup toolchain install "$RUST_VERSION" --profile default
  export RUSTUP_TOOLCHAIN=$RUST_VERSION
}

need_browser() {
  have chromedriver || install_packages "Chromium and ChromeDriver" chromium chromium-driver
  have npm || install_packages "npm, to fetch axe-core" npm
  npm install --prefix tests/tools --no-package-lock --no-audit --no-fund --silent
}

# Debian would start Kannel as a service, which the tests do not need.
need_kannel() {
  [ -x /usr/lib/kannel/test/fakesmsc ] && return
  install_packages "Kannel, to test SMS" kannel kannel-extras
  as_root service kannel stop >/dev/null 2>&1 || true
  as_root update-rc.d kannel disable >/dev/null 2>&1 || true
}
