"""Ferry for Spack.

Copy this file to packages/ferry/ of a Spack repository, and run `spack dev-build ferry@0.2.0` in Ferry's.
"""

from spack.package import depends_on, license, variant, version  # type: ignore[import-not-found]
from spack_repo.builtin.build_systems.cmake import CMakePackage  # type: ignore[import-not-found]


class Ferry(CMakePackage):  # type: ignore[misc]
    """OpenMP offload for NVIDIA GPUs, with compiler wrappers, a profiler, a checker and a simulator."""

    license("Apache-2.0")
    version("0.2.0")

    variant("fortran", default=False, description="Build ferry-fortran, which needs LLVM 22")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("cmake@3.22:", type="build")
    depends_on(
        "llvm@19,22 +clang +lld ~libomptarget openmp=project targets=nvptx", type=("build", "link", "run")
    )
    depends_on("llvm@22 +flang +mlir", when="+fortran", type=("build", "link", "run"))
    depends_on("cuda@12:", type=("build", "run"))
    depends_on("mimalloc@2:")
    depends_on("abseil-cpp@20220623:", type="build")
    depends_on("cli11@2.1:", type="build")
    depends_on("flatbuffers@2:", type="build")
    depends_on("fmt@9:", type="build")
    depends_on("nlohmann-json@3.10:", type="build")

    def cmake_args(self) -> list[str]:
        llvm = self.spec["llvm"]
        return [
            self.define("FERRY_CLANG", llvm.prefix.bin.clang),
            self.define("FERRY_SUPPORTED_MAJORS", str(llvm.version[0])),
            self.define("FERRY_FLANG", llvm.prefix.bin.flang if "+fortran" in self.spec else ""),
            self.define("FERRY_CUDA_ROOT", self.spec["cuda"].prefix),
        ]
