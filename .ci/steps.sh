# The steps of .ci/run, one function run_NAME_step for each. They use the functions of ./dev.
# shellcheck shell=bash disable=SC2154  # ./dev assigns the other variables.

# Optional, beside the checkout: the Bloom filter files of apache/parquet-testing.
parquet_directory=$root/../shared/parquet
parquet_test_name=parquet_testing # Matches the Python tests that read them.
skip_status=77
warnings_as_errors=-DCMAKE_COMPILE_WARNING_AS_ERROR=ON
latest_dependency_prefix=$root/build/latest
highway_source=$root/build/highway/source
guest_kernel=$root/build/bochs/vmlinuz
# Compiles several times faster, for the builds whose speed does not matter.
unoptimized_options=(-DCMAKE_BUILD_TYPE=None -DBLOOMLINE_AVX512=OFF -DCMAKE_UNITY_BUILD_BATCH_SIZE=0)
cross_options=(-DBLOOMLINE_BUILD_TOOLS=OFF -DBLOOMLINE_INSTALL=OFF
  -DBLOOMLINE_HOSTS_DIR= -DBLOOMLINE_WYHASH_DIR=/usr/include/wyhash
  -DBLOOMLINE_XXHASH_DIR=/usr/include "$warnings_as_errors")

# CTest hides the output of a test that passes, so this prints the summaries of unittest and pytest,
# and the disabled test cases of doctest. .ci/run looks for skipped tests in them.
print_test_summaries() {
  grep -aE '^(Ran [0-9]+ test|OK \()|[0-9]+ [a-z]+.* in [0-9.]+s|\(Disabled\)$' \
    "$1/Testing/Temporary/LastTest.log" || true
}

# run_ctest BUILD_DIRECTORY CTEST_ARGS...
run_ctest() {
  ctest "${@:2}"
  print_test_summaries "$1"
}

build_release() {
  configure_preset release "$warnings_as_errors"
  build_release_targets "$@"
}

install_latest_dependencies() {
  install_conda_packages "$latest_dependency_prefix" libhwy xxhash
}

# Unpacks the upstream archive of Debian's source package. A private package index leaves the
# system's unchanged.
download_highway_source() {
  [ ! -d "$highway_source" ] || return 0
  local directory=$root/build/highway path
  mkdir -p "$directory"/{sources,lists/partial}
  for path in /etc/apt/sources.list /etc/apt/sources.list.d/debian.sources; do
    [ ! -f $path ] || sed -E 's/^(Types: )?deb\b/&-src/' $path >"$directory/sources/${path##*/}"
  done
  local options=(-qq -o Dir::Etc::SourceList=/dev/null -o Dir::Etc::SourceParts="$directory/sources"
    -o Dir::State::Lists="$directory/lists" -o Dir::Cache="$directory")
  apt-get "${options[@]}" update
  (cd "$directory" && apt-get "${options[@]}" source --download-only highway)
  tar -xf "$directory"/highway_*.orig.tar.* -C "$directory"
  mv "$directory"/highway-*/ "$highway_source"
}

# Installs what .ci/run-in-bochs needs. The guest's kernel is unpacked, and not installed.
install_bochs() {
  install_apt_packages bochs bochs-term bochsbios vgabios busybox-static isolinux syslinux-common xorriso
  [ ! -f "$guest_kernel" ] || return 0
  local directory=${guest_kernel%/*} package
  mkdir -p "$directory"
  run_with_apt_lock run_as_root apt-get update -qq
  apt-cache depends --recurse --important linux-image-cloud-amd64 |
    grep -E '^linux-(image|binary)-[0-9].*-amd64$' | (cd "$directory" && xargs apt-get download -qq)
  for package in "$directory"/*.deb; do dpkg-deb --extract "$package" "$directory/files"; done
  cp "$directory"/files/boot/vmlinuz-* "$guest_kernel"
  rm -r "$directory"/{files,*.deb}
}

# run_bochs_tests TARGET CPU_MODEL
run_bochs_tests() {
  local directory=build/release/tests
  .ci/run-in-bochs "$guest_kernel" "$2" "
    $directory/golden-test --no-colors --target=$1
    for suite in kernels api stack; do
      $directory/unit-tests --no-colors --target=$1 --test-suite=\$suite
    done" $directory/{unit-tests,golden-test} tests/format/golden
}

# run_emulated_tests BUILD_DIRECTORY TARGET SUITES EMULATOR...
# Fails unless the emulated CPU selects TARGET. The suite `kernels` is slow under emulation, so each
# step runs it on one CPU model.
run_emulated_tests() {
  local suite
  for suite in ${3//,/ }; do "${@:4}" "$1/tests/unit-tests" --target="$2" --test-suite="$suite"; done
  "${@:4}" "$1/tests/golden-test" --target="$2"
}

# The steps parquet and interop run the tests that this one omits.
run_test_step() {
  install_apt_packages clang-22 # For the test of lifetime diagnostics.
  PYTEST_ADDOPTS="-k 'not $parquet_test_name'" ./dev test "$warnings_as_errors"
  print_test_summaries build/release
}

run_parquet_step() {
  if [ ! -d "$parquet_directory" ]; then
    echo "Skipped, because $(realpath -m "$parquet_directory") does not exist."
    exit $skip_status
  fi
  configure_with_python -DBLOOMLINE_PARQUET_FILES="$parquet_directory"
  build_release_targets unit-tests bloomline-python
  run_ctest build/release --preset all -R '^parquet-files$'
  BLOOMLINE_PARQUET_FILES=$parquet_directory \
    run_python -m pytest -q --ignore python/tests/spark -k $parquet_test_name
}

run_large_step() {
  build_release large-tests
  build/release/tests/large-tests
}

# Skylake lacks VBMI, so it also shows that the target avx512 uses none of those instructions.
run_avx512_step() {
  install_bochs
  build_release unit-tests golden-test
  local status=0
  run_bochs_tests avx512 corei7_skylake_x >build/bochs/avx512.log 2>&1 &
  run_bochs_tests avx512vbmi corei7_icelake_u || status=1
  wait $! || status=1
  cat build/bochs/avx512.log
  return $status
}

run_x86_step() {
  install_apt_packages qemu-user
  build_release unit-tests golden-test
  run_emulated_tests build/release scalar kernels,api qemu-x86_64 -cpu qemu64
  run_emulated_tests build/release scalar api qemu-x86_64 -cpu Westmere
  run_emulated_tests build/release scalar api qemu-x86_64 -cpu Haswell,-xsave
  run_emulated_tests build/release avx2 api qemu-x86_64 -cpu Haswell
}

run_package_step() {
  install_apt_packages pkg-config
  build_release bloomline-cli
  tests/linking/run package "$release_directory"
  tests/linking/run size "$release_directory"
}

run_bench_step() {
  install_arrow # ./dev continues without it.
  ./dev bench --smoke --json build/smoke.json
}

run_interop_step() {
  install_arrow
  install_conda_packages "$dependency_prefix" numpy pyarrow python-duckdb
  build_release interop-tests
  run_ctest build/release --preset all -R '^interop-'
}

run_examples_step() {
  ./dev example lists
  ./dev example leveldb
  ./dev example join 0.1 1
}

run_spark_step() {
  ./dev example spark
  run_python -m pytest -q python/tests/spark
}

# The test step runs the docs' examples and checks their links.
run_docs_step() {
  install_apt_packages clang-22 python3-clang-22
  "$system_python" -B docs/generate_reference.py --check
}

run_lint_step() {
  install_apt_packages clang-format-22 clang-tidy-22 shellcheck
  install_conda_packages build/lint-tools actionlint
  install_bench_dependencies
  install_python_requirements lint
  install_python_packages "$python_environment" matplotlib

  git ls-files -z '*.c' '*.h' '*.cpp' '*.hpp' | xargs -0 clang-format-22 --dry-run --Werror
  git grep -lzE '^(#!.*\b(ba)?sh|# shellcheck shell=.*)$' -- ':!*.md' | xargs -0 shellcheck -x
  build/lint-tools/bin/actionlint
  "$python" -m ruff check --no-cache
  "$python" -m ruff format --no-cache --check
  "$python" -m mypy
  "$python" -m mypy --ignore-missing-imports .ci bench/{command,publish} docs examples/join \
    tests/{docs,format}

  configure_with_python -B build/lint "${unoptimized_options[@]}" -DBLOOMLINE_AVX512=ON \
    -DBLOOMLINE_BUILD_{BENCH,EXAMPLES,FUZZERS}=ON -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON
  "$python" .ci/run_clang_tidy.py build/lint
}

# The library is shared and uses the latest Highway, so these tests also cover both.
run_asan_step() {
  install_apt_packages clang-22 libclang-rt-22-dev
  install_latest_dependencies
  local has_avx512=OFF
  if grep -q avx512f /proc/cpuinfo; then has_avx512=ON; fi
  configure_preset asan "$warnings_as_errors" "${unoptimized_options[@]}" \
    -DBLOOMLINE_AVX512=$has_avx512 -DBUILD_SHARED_LIBS=ON -Dhwy_ROOT="$latest_dependency_prefix"
  cmake --build --preset asan
  run_ctest build/asan --preset asan
  # The rest of this suite is the differential test, which fuzz-differential has run.
  build/asan/tests/unit-tests --test-suite=soak --source-file='*soak.cpp'
}

run_tsan_step() {
  install_apt_packages clang-22 libclang-rt-22-dev
  configure_preset tsan "$warnings_as_errors" "${unoptimized_options[@]}"
  cmake --build --preset tsan
  build/tsan/tests/thread-tests
}

# The build directory is kept only to make a second run incremental.
run_wheel_step() {
  install_python_requirements test
  build_release bloomline-cli
  SKBUILD_BUILD_DIR=$root/build/wheel BLOOMLINE_COMMAND=$release_directory/bloomline \
    PYTEST_ADDOPTS="-k 'not $parquet_test_name'" python/tests/check_wheel "$system_python" "$python"
}

# The package is unoptimized, because the steps wheel and linking already compile the kernels at -O3.
run_conan_step() {
  install_build_dependencies
  install_python_packages build/conan-env conan
  export CONAN_HOME=$root/build/conan-home
  rm -rf "$CONAN_HOME"
  build/conan-env/bin/conan profile detect
  build/conan-env/bin/conan create . --no-remote -s build_type=Debug \
    -o '&:optimize_debug=False' -o '&:avx512=False' -c tools.cmake.cmaketoolchain:generator=Ninja \
    -c tools.cmake.cmake_layout:test_folder="$CONAN_HOME/test-package"
}

run_linking_step() {
  install_apt_packages git pkg-config
  install_latest_dependencies
  download_highway_source
  configure_preset shared "$warnings_as_errors" "${unoptimized_options[@]}" \
    -DBLOOMLINE_BUILD_TESTS=OFF -DFETCHCONTENT_SOURCE_DIR_HWY="$highway_source"
  cmake --build --preset shared
  tests/linking/run headers "$root/include"
  tests/linking/run package build/shared
  tests/linking/run exports build/shared
  tests/linking/run configure "$highway_source"
  tests/linking/run subproject build/shared "$latest_dependency_prefix"
}

# configure_cross_build NAME [CMAKE_ARGS]
# /usr/include has the build machine's C library, so doctest gets an include directory of its own.
configure_cross_build() {
  install_build_dependencies
  local prefix=$root/build/cross-doctest
  mkdir -p "$prefix"/{include,lib/cmake}
  cp -ru /usr/include/doctest "$prefix/include"
  cp -r /usr/lib/cmake/doctest "$prefix/lib/cmake"
  sed -i "s|\"/usr\"|\"$prefix\"|" "$prefix/lib/cmake/doctest/doctestTargets.cmake"
  configure_preset release -B "build/$1" "${cross_options[@]}" "${unoptimized_options[@]}" \
    -Ddoctest_DIR="$prefix/lib/cmake/doctest" "${@:2}"
}

# configure_zig_build NAME ZIG_TARGET [CMAKE_ARGS]
configure_zig_build() {
  install_python_packages build/zig-env ziglang
  configure_cross_build "$1" --toolchain "$root/.ci/toolchains/zig.cmake" -DZIG_TARGET="$2" \
    -DZIG="$(echo "$root"/build/zig-env/lib/python*/site-packages/ziglang/zig)" "${@:3}"
}

run_windows_step() {
  install_apt_packages wine wine64
  download_highway_source
  configure_zig_build windows x86_64-windows-gnu -DFETCHCONTENT_SOURCE_DIR_HWY="$highway_source"
  cmake --build build/windows --target golden-test
  WINEPREFIX=$root/build/wine WINEDEBUG=-all wine build/windows/tests/golden-test.exe --target=avx2
}

# Nothing is linked, so the headers of the x86-64 Highway package are enough.
run_macos_step() {
  install_latest_dependencies
  configure_zig_build macos aarch64-macos -DBLOOMLINE_BUILD_TESTS=OFF \
    -Dhwy_ROOT="$latest_dependency_prefix"
  cmake --build build/macos
}

run_arm_step() {
  install_apt_packages qemu-user
  install_conda_packages "$root/build/arm-compiler" gxx_impl_linux-aarch64
  install_conda_packages "$root/build/highway-1.1" libhwy=1.1
  download_highway_source
  local triple=aarch64-conda-linux-gnu
  "build/arm-compiler/bin/$triple-g++" -std=c++23 -fsyntax-only -Ilib -isystem build/highway-1.1/include \
    tests/linking/neon_without_aes.cpp
  configure_cross_build arm -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
    -DCMAKE_C_COMPILER="$root/build/arm-compiler/bin/$triple-gcc" \
    -DCMAKE_CXX_COMPILER="$root/build/arm-compiler/bin/$triple-g++" \
    -DCMAKE_CXX_FLAGS=-O2 -DCMAKE_EXE_LINKER_FLAGS="-static-libstdc++ -static-libgcc" \
    -DFETCHCONTENT_SOURCE_DIR_HWY="$highway_source"
  cmake --build build/arm --target unit-tests golden-test
  export QEMU_LD_PREFIX=$root/build/arm-compiler/$triple/sysroot
  run_emulated_tests build/arm neon kernels,api qemu-aarch64 -cpu neoverse-n1
  run_emulated_tests build/arm neon api qemu-aarch64 -cpu max,sve512=on
}
