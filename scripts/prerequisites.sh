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

# Validates openapi.yaml, and generates from it the Python client that a test drives.
need_generated_client() {
  local tools=tests/tools
  python3 -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null ||
    install_packages "Python 3.11 or later, with venv" python3 python3-venv
  [ -x $tools/venv/bin/pip ] || python3 -m venv $tools/venv
  $tools/venv/bin/pip install --quiet --disable-pip-version-check --requirement $tools/requirements.txt
  $tools/venv/bin/openapi-spec-validator openapi.yaml
  # It warns of each media type that it cannot send, so its output is shown only if it fails.
  local output
  output=$(PATH=$PWD/$tools/venv/bin:$PATH openapi-python-client generate --path openapi.yaml \
    --meta none --output-path $tools/pramana_client --overwrite 2>&1) || true
  if [ ! -f $tools/pramana_client/client.py ] || grep -qE "not be generated|Unable to|Error" <<<"$output"; then
    echo "$output" >&2
    exit 1
  fi
}
