# Build with: rattler-build build --recipe packaging/conda/recipe.yaml --channel conda-forge
package:
  name: shapescope
  version: 0.2.0

source:
  - path: ../..
  # conda-forge has neither of these two. One is only headers, and the other is one C file.
  - git: https://github.com/mapbox/protozero.git
    tag: v1.7.1
    target_directory: third_party/protozero
  - git: https://github.com/rgamble/libcsv.git
    rev: b1d5212831842ee5869d99bc208a21837e4037d5
    target_directory: third_party/libcsv

build:
  number: 0
  skip: not linux
  script:
    - $CC $CFLAGS -fPIC -Ithird_party/libcsv -c third_party/libcsv/libcsv.c -o libcsv.o
    - $AR rcs libcsv.a libcsv.o
    - >-
      cmake $CMAKE_ARGS -S . -B build-conda -G Ninja -DSHAPESCOPE_TESTS=OFF -DCMAKE_INSTALL_PREFIX=$PREFIX
      -DCSV_LIBRARY=$PWD/libcsv.a -DCSV_INCLUDE_DIR=$PWD/third_party/libcsv
      -DPROTOZERO_INCLUDE_DIR=$PWD/third_party/protozero/include
    - cmake --build build-conda --parallel $CPU_COUNT
    - cmake --install build-conda --component Program

requirements:
  build:
    - ${{ compiler('c') }}
    - ${{ compiler('cxx') }}
    - cmake >=3.25
    - ninja
    - pkg-config
  host:
    - cli11
    - flatbuffers
    - fmt
    - hdf5
    - libgl-devel
    - libpng
    - libzip
    - mimalloc
    - nlohmann_json
    - pugixml
    - qt6-main
    - zlib
  run:
    - fonts-conda-ecosystem

tests:
  - script:
      - shapescope info $PREFIX/share/shapescope/examples/decoder.onnx
      - shapescope --example --screenshot window.png

about:
  summary: Shows the graph of a machine-learning model, with the dtype and the shape of every tensor
