# Ferry for C and C++, on conda-forge's LLVM. In the repository's root:
#   rattler-build build --recipe packaging/conda --output-dir build-conda
context:
  version: "0.2.0"
  llvm: "22"
  cuda: "12.4"

package:
  name: ferry
  version: ${{ version }}

source:
  path: ../..

build:
  number: 0
  skip: not linux
  script:
    - >-
      cmake -S . -B build-conda-package -G Ninja $CMAKE_ARGS "-DCMAKE_PREFIX_PATH=$PREFIX" "-DFERRY_CUDA_ROOT=$PREFIX"
      "-DFERRY_CLANG=$PREFIX/bin/clang-${{ llvm }}" -DFERRY_SUPPORTED_MAJORS=${{ llvm }} "-DFERRY_FLATC=$PREFIX/bin/flatc"
    - cmake --build build-conda-package --parallel "$CPU_COUNT"
    - cmake --install build-conda-package --strip

requirements:
  build:
    - cmake
    - ninja
    - gxx_${{ target_platform }} 14.*
    - sysroot_${{ target_platform }} 2.28.*
  host:
    - clangdev ${{ llvm }}.*
    - llvmdev ${{ llvm }}.*
    - lld ${{ llvm }}.*
    - llvm-openmp ${{ llvm }}.*
    - cuda-version ${{ cuda }}.*
    - cuda-nvcc-tools
    - cuda-cudart-dev_${{ target_platform }}
    - cuda-crt-dev_${{ target_platform }}
    - cuda-nvtx-dev
    - cli11
    - flatbuffers
    - fmt
    - libabseil
    - libxml2-devel
    - mimalloc
    - nlohmann_json
    - zlib
    - zstd
  run:
    # The plugins are loaded into this very build of LLVM.
    - ${{ pin_compatible("clang", lower_bound="x.x", upper_bound="x.x") }}
    - clangxx ${{ llvm }}.*
    - clang-tools ${{ llvm }}.*
    - llvm-tools ${{ llvm }}.*
    - lld ${{ llvm }}.*
    - llvm-openmp ${{ llvm }}.*
    - cuda-version >=12
    - cuda-nvcc-tools
    - cuda-cudart-dev_${{ target_platform }}
    - cuda-crt-dev_${{ target_platform }}
    - ${{ pin_compatible("mimalloc", upper_bound="x") }}
  ignore_run_exports:
    by_name: [cuda-cudart, cuda-nvtx, flatbuffers, fmt, libabseil]

tests:
  - script:
      - ferry-cc -O2 "$PREFIX/share/doc/ferry/examples/heat/heat.c" -o heat
      - FERRY_DEVICE=sim ./heat 32

about:
  summary: OpenMP offload for NVIDIA GPUs, with compiler wrappers, a profiler, a checker and a simulator
  license: Apache-2.0
  license_file: LICENSE
