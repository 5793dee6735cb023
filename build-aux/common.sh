# shellcheck shell=sh
# What run, test and CI share. They set $top to the root of the checkout first.

CORE_PACKAGES="gcc libc6-dev meson ninja-build pkg-config python3 libglib2.0-dev libjansson-dev libopenblas-dev
libdnnl-dev ocl-icd-opencl-dev libclblast-dev"
BUILD_PACKAGES="$CORE_PACKAGES libgtk-3-dev libgraphviz-dev libxtst-dev gettext librsvg2-common fonts-dejavu-core"
TEST_PACKAGES="pocl-opencl-icd xvfb xauth xdotool locales"
export CORE_PACKAGES BUILD_PACKAGES TEST_PACKAGES

# Takes lists of Debian packages, and installs those that are missing.
install_packages() {
  wanted=$(echo "$*" | tr '\n' ' ')
  if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian, so nothing is installed for you. Placeviz needs the equivalents of: $wanted" >&2
    return
  fi

  missing=
  for package in $wanted; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing="$missing $package"
  done
  [ -n "$missing" ] || return 0

  echo "Installing the missing packages:$missing" >&2
  run_apt update
  # shellcheck disable=SC2086
  run_apt install $missing
}

fail() {
  echo "$*" >&2
  exit 1
}

# CI's phases run side by side, and apt works for one at a time.
run_apt() {
  sudo=
  [ "$(id -u)" -eq 0 ] || sudo=sudo
  flock "${top:?}/build-aux" $sudo env DEBIAN_FRONTEND=noninteractive apt-get -y -qq --no-install-recommends "$@" >&2
}

# validate_appstream APPSTREAMCLI FILE. From version 1 on it asks for a home page, and the project has none.
validate_appstream() {
  case $("$1" --version) in
  *'version: 0.'*) "$1" validate --no-net "$2" ;;
  *) "$1" validate --no-net --override=url-homepage-missing=info "$2" ;;
  esac
}

# build FOLDER [TARGET...]. A new folder is set up with $MESON_OPTIONS.
build() {
  folder=${top:?}/$1
  shift
  # shellcheck disable=SC2086
  [ -f "$folder/build.ninja" ] || meson setup ${MESON_OPTIONS:-} "$folder" "$top" >&2
  ninja -C "$folder" "$@" >&2
}
