add_executable(hsalite-command
  arguments.c files.c gpus.c main.c messages.c options.c report.c request.c
  commands/bandwidth.c commands/doctor.c commands/exec.c commands/info.c commands/inspect.c
  commands/run.c
  code/code_file.c code/decompress.c code/names.c
  doctor/findings.c doctor/launch.c doctor/pci.c doctor/save.c doctor/system.c
  inspect/descriptor.c inspect/disassembly.c inspect/tables.c)
# The library exports only its API. The command has its own copy of the loader, to read files with
# no GPU, and of the KFD layer, to look at a machine on which the runtime does not start.
target_link_libraries(hsalite-command PRIVATE hsalite hsalite-loader hsalite-kfd ${CMAKE_DL_LIBS} m)
set_target_properties(hsalite-command PROPERTIES OUTPUT_NAME hsalite
  INSTALL_RPATH $ORIGIN/../lib BUILD_WITH_INSTALL_RPATH ON)
add_dependencies(hsalite-command hsa-runtime64) # for `hsalite exec`

# For compressed offload bundles. Without one, the command says so when it meets such a file.
find_package(PkgConfig REQUIRED)
pkg_check_modules(ZLIB IMPORTED_TARGET zlib)
pkg_check_modules(ZSTD IMPORTED_TARGET libzstd)
foreach(library ZLIB ZSTD)
  if(${library}_FOUND)
    target_link_libraries(hsalite-command PRIVATE PkgConfig::${library})
    set_property(SOURCE code/decompress.c APPEND PROPERTY COMPILE_DEFINITIONS HAVE_${library})
  endif()
endforeach()

# For source lines.
pkg_check_modules(LIBDW IMPORTED_TARGET libdw)
if(LIBDW_FOUND)
  target_sources(hsalite-command PRIVATE code/source.c)
  target_link_libraries(hsalite-command PRIVATE PkgConfig::LIBDW)
else()
  target_sources(hsalite-command PRIVATE code/no_source.c)
endif()
