# shellcheck shell=bash
# Sourced by the scripts that make packages, after tools/packages.sh. It sets up the environment so that what CMake
# builds needs only glibc 2.28. The compiler and CUDA come from conda-forge, through micromamba. The other libraries are
# Debian 12's, and are headers or static.

toolchain=$PWD/build/portable/toolchain
# shellcheck disable=SC2034
old_system=$toolchain/x86_64-conda-linux-gnu/sysroot
notices=$PWD/build/portable/notices

# shellcheck disable=SC2154
need "${to_build[@]}"
# CUDA 12 runs on older drivers than 13 does.
[[ -x $toolchain/bin/nvcc ]] || need_from_conda_forge "$toolchain" gxx_linux-64=13 sysroot_linux-64=2.28 \
  cuda-version=12.8 cuda-nvcc-impl cuda-cudart-static cuda-cupti-dev

# The machine's headers come last, so that the old C library's are found first. The machine's MPI and OpenCL loader
# only lend their names to the linker.
mkdir -p "$toolchain/wrappers"
cat >"$toolchain/wrappers/c++" <<END
#!/bin/sh
exec '$toolchain/bin/x86_64-conda-linux-gnu-g++' -specs='$toolchain/wrappers/specs' -idirafter /usr/include \\
  -static-libstdc++ -Wl,--allow-shlib-undefined "\$@"
END
chmod +x "$toolchain/wrappers/c++"
# With its own specs, the compiler writes its folder into every program's search path.
"$toolchain/bin/x86_64-conda-linux-gnu-g++" -dumpspecs >"$toolchain/wrappers/specs"

export CXX=$toolchain/wrappers/c++
export CUDAHOSTCXX=$CXX
export CUDACXX=$toolchain/bin/nvcc
export CUDAToolkit_ROOT=$toolchain/targets/x86_64-linux

mkdir -p "$notices"
for package in libfmt-dev libboost-dev nlohmann-json3-dev; do
  cp "/usr/share/doc/$package/copyright" "$notices/$package"
done
sed '/\*\//q' /usr/lib/gcc/x86_64-linux-gnu/12/include/backtrace.h >"$notices/libbacktrace"
