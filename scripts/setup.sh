# shellcheck shell=bash
# Shared by the other scripts: moves to the project's root, and installs what is missing.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit 1

# need PACKAGE...: makes sure of Debian packages. Elsewhere it only names them.
need() {
    if ! command -v dpkg-query >/dev/null || ! command -v apt-get >/dev/null; then
        echo "If this fails, install your system's equivalents of these Debian packages: $*" >&2
        return
    fi
    local package missing=() as_root=()
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status} ' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "Installing: ${missing[*]}" >&2
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

need_rust() {
    if ! command -v cargo >/dev/null; then
        echo "vkpick needs Rust 1.95 or newer: install it with rustup, then run this again." >&2
        exit 1
    fi
    need gcc g++ libc6-dev
}

# Puts the project's own Python environment first on the PATH.
need_python() {
    python3 -c 'import ensurepip' 2>/dev/null || need python3 python3-venv
    local environment=$PWD/target/python
    [[ -x $environment/bin/pip ]] || python3 -m venv "$environment"
    export PATH=$environment/bin:$PATH
}

# Debian's libshaderc_combined.a leaves out glslang and SPIRV-Tools, so it cannot be linked until they are merged in.
need_shaderc() {
    [[ -z ${SHADERC_LIB_DIR:-} ]] || return 0
    need libshaderc-dev glslang-dev spirv-tools binutils
    local system archive folder=$PWD/target/shaderc
    system=/usr/lib/$(gcc -print-multiarch 2>/dev/null)
    [[ -f $system/libshaderc_combined.a ]] || return 0
    if [[ ! -f $folder/libshaderc_combined.a ]]; then
        mkdir -p "$folder"
        {
            echo "create merging.a"
            for archive in shaderc_combined glslang MachineIndependent GenericCodeGen OSDependent OGLCompiler SPIRV \
                SPIRV-Tools-opt SPIRV-Tools; do
                [[ ! -f $system/lib$archive.a ]] || echo "addlib $system/lib$archive.a"
            done
            printf 'save\nend\n'
        } | (cd "$folder" && ar -M && mv merging.a libshaderc_combined.a)
    fi
    export SHADERC_LIB_DIR=$folder
}
