"""The test package of `conan create`, which builds and runs this project."""

from conan import ConanFile
from conan.tools.build import can_run
from conan.tools.cmake import CMake, cmake_layout


class HostRecipe(ConanFile):
    settings = ("os", "arch", "compiler", "build_type")
    generators = ("CMakeDeps", "CMakeToolchain")

    def requirements(self):
        self.requires(self.tested_reference_str)

    def layout(self):
        cmake_layout(self)

    def is_core_only(self):
        return bool(self.dependencies["bloomline"].options.core_only)

    def build(self):
        cmake = CMake(self)
        cmake.configure(variables={"BLOOMLINE_CORE_ONLY": self.is_core_only()})
        cmake.build()

    def test(self):
        if not can_run(self):
            return
        programs = ["host-core"] if self.is_core_only() else ["host-c", "host-cpp"]
        for program in programs:
            self.run(f"./{program} >{program}.output", env="conanrun")
