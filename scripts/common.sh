# shellcheck shell=bash
# What the scripts share. Sourcing it changes to the top of the source tree.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit 1
top=$PWD
# shellcheck disable=SC2034  # the scripts use it
jobs=${SW_JOBS:-$(nproc)}

die() {
    echo "${0##*/}: $*" >&2
    exit 1
}

# Install those of the named Debian or Ubuntu packages that are missing.
need_packages() {
    local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian or Ubuntu; assuming you have the equivalents of: $*" >&2
        return 0
    fi
    for package; do
        [[ $(dpkg-query -W -f '${Status}' "$package" 2>/dev/null) == *' ok installed'* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "Installing ${missing[*]}" >&2
    if ((EUID != 0)); then
        command -v sudo >/dev/null || die "there is no sudo; as root, run: apt-get install ${missing[*]}"
        apt=(sudo "${apt[@]}")
    fi
    # One unreachable source must not stop an install that the others can serve.
    "${apt[@]}" update >&2 || true
    "${apt[@]}" -o DPkg::Lock::Timeout=300 install -y --no-install-recommends "${missing[@]}" \
        >/dev/null || die "could not install ${missing[*]}"
}

# shellcheck disable=SC2120  # further packages are optional
need_build_packages() {
    need_packages gcc libc6-dev make autoconf automake libtool libzstd-dev libxxhash-dev zlib1g-dev "$@"
}

# shellcheck disable=SC2120
need_build_tools() {
    need_build_packages "$@"
    [[ -x configure ]] || autoreconf -i >&2
}

# Set SW_SNAKEMAKE, unless it is set, to the tested release of Snakemake with its Slurm plugin.
need_snakemake() {
    local venv=$top/build-test/snakemake
    [[ -z ${SW_SNAKEMAKE:-} ]] || return 0
    export SW_SNAKEMAKE=$venv/bin/snakemake
    [[ ! -x $SW_SNAKEMAKE ]] || return 0
    need_packages python3-venv
    /usr/bin/python3 -m venv "$venv" &&
        "$venv/bin/pip" -q --disable-pip-version-check install --no-compile \
            snakemake==9.27.2 snakemake-executor-plugin-slurm==2.8.0
}

# conda_environment DIR PACKAGE...
conda_environment() {
    command -v micromamba >/dev/null || die "this needs micromamba, to fetch from conda-forge: ${*:2}"
    micromamba create -q -y --override-channels -c conda-forge -p "$@" >&2
}

# Those that the package claims, from the oldest to the newest.
python_versions() {
    sed -n 's/.*"Programming Language :: Python :: \(3\.[0-9]*\)".*/\1/p' "$top/pyproject.toml"
}

# configure_in DIR [OPTION...]
configure_in() {
    mkdir -p "$1" && (cd "$1" && "$top/configure" -q "${@:2}")
}

# The configure option for a quick build: device code for this machine's first card alone, or for
# sm_90 if it has none. So does a card before Turing, which the kernels cannot be compiled for.
# An empty list, for an nvcc that does not know the card, is the default one.
local_cuda_archs() {
    local arch known
    arch=$(nvidia-smi -i 0 --query-gpu=compute_cap --format=csv,noheader 2>/dev/null) || arch=9.0
    [[ $arch =~ ^[0-9]+\.[0-9]$ ]] && ((${arch/./} >= 75)) || arch=9.0
    known=$(PATH=$PATH:/usr/local/cuda/bin "${NVCC:-nvcc}" --list-gpu-code 2>/dev/null) || true
    grep -qxF "sm_${arch/./}" <<<"$known" || arch=
    echo "--with-cuda-archs=${arch/./}"
}
