find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBELF REQUIRED IMPORTED_TARGET GLOBAL libelf)

add_library(hsalite-loader OBJECT
  bundle.c code_object.c cxx_names.c elf_file.c functions.c error.c host_calls.c identify.c image.c
  metadata.c msgpack.c relocations.c source.c symbols.c target.c)
target_link_libraries(hsalite-loader PUBLIC hsalite-gpu PkgConfig::LIBELF Threads::Threads)
