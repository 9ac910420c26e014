"""The Conan recipe of the library: `conan create .`

Highway, wyhash and xxHash are not Conan requirements. CMake finds them as in any other build: on
the system, or else in a pinned release.
"""

import re
from pathlib import Path

from conan import ConanFile
from conan.tools.cmake import CMake, CMakeToolchain, cmake_layout

# Each sets the CMake option BLOOMLINE_<NAME>. docs/linking.md describes them.
FEATURE_DEFAULTS = {"avx512": True, "core_only": False, "optimize_debug": True}


class BloomlineRecipe(ConanFile):
    name = "bloomline"
    description = "Cache-line-blocked Bloom filters with SIMD batch kernels"
    package_type = "library"
    settings = ("os", "arch", "compiler", "build_type")
    default_options = {"shared": False, **FEATURE_DEFAULTS}
    options = {name: [True, False] for name in default_options}
    exports_sources = (
        "CHANGELOG.md",
        "CMakeLists.txt",
        "README.md",
        "cmake/*",
        "docs/*",
        "include/*",
        "lib/*",
    )
    test_package_folder = "tests/linking/host"

    def set_version(self) -> None:
        text = Path(self.recipe_folder, "CMakeLists.txt").read_text()
        self.version = re.findall(r"project\(\s*bloomline\s+VERSION ([0-9.]+)", text)[0]

    def layout(self) -> None:
        cmake_layout(self)

    def generate(self) -> None:
        toolchain = CMakeToolchain(self)
        for name in FEATURE_DEFAULTS:
            is_enabled = bool(self.options.get_safe(name))
            toolchain.cache_variables[f"BLOOMLINE_{name.upper()}"] = is_enabled
        for part in ("TESTS", "BENCH", "TOOLS"):
            toolchain.cache_variables[f"BLOOMLINE_BUILD_{part}"] = False
        toolchain.generate()

    def build(self) -> None:
        cmake = CMake(self)
        cmake.configure()
        cmake.build()

    def package(self) -> None:
        CMake(self).install()

    def package_info(self) -> None:
        # CMake projects read the installed package file, which has the usual targets.
        self.cpp_info.set_property("cmake_find_mode", "none")
        self.cpp_info.builddirs = ["lib/cmake/bloomline", "."]
        self.cpp_info.libs = ["bloomline"]
        if not self.options.shared:
            self.cpp_info.system_libs = ["hwy"]
