# What the command shares with the debugger's module.
add_library(hsalite-tools OBJECT
  gpus.c messages.c options.c report.c streams.c
  code/names.c inspect/disassembly.c inspect/tables.c)
target_link_libraries(hsalite-tools PUBLIC hsalite hsalite-source hsalite-loader ${CMAKE_DL_LIBS} m)

add_executable(hsalite-command
  apu_memory.c arguments.c backtrace.c files.c kernel_text.c main.c request.c
  commands/bandwidth.c commands/debug.c commands/doctor.c commands/exec.c commands/info.c
  commands/inspect.c commands/run.c
  code/code_file.c code/find_kernel.c code/parameters.c
  data/buffer.c data/npy.c data/numbers.c
  doctor/findings.c doctor/launch.c doctor/pci.c doctor/save.c doctor/system.c
  inspect/descriptor.c inspect/occupancy.c inspect/oddities.c
  results/results.c results/target.c)
# The library exports only its API. The command has its own copy of the loader, to read files with
# no GPU, and of the KFD layer, to look at a machine on which the runtime does not start.
target_link_libraries(hsalite-command PRIVATE hsalite-tools hsalite-decompress hsalite-loader hsalite-kfd
  hsalite-source)
set_target_properties(hsalite-command PROPERTIES OUTPUT_NAME hsalite
  INSTALL_RPATH $ORIGIN/../lib BUILD_WITH_INSTALL_RPATH ON)
# exec and debug preload these.
add_dependencies(hsalite-command hsa-runtime64 hsalite-debugger hsalite-guard hsalite-watch)

add_library(hsalite-debugger MODULE
  debugger/code.c debugger/commands.c debugger/core.c debugger/data.c debugger/frames.c
  debugger/input.c debugger/listing.c debugger/points.c debugger/scripts.c debugger/session.c
  debugger/stepping.c debugger/threads.c debugger/traps.c debugger/values.c debugger/waves.c)
target_link_libraries(hsalite-debugger PRIVATE hsalite-tools hsalite-loader hsalite-source)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/debugger/exports.map)
target_link_options(hsalite-debugger PRIVATE -Wl,--version-script=${exports})
set_target_properties(hsalite-debugger PROPERTIES LINK_DEPENDS ${exports}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/hsalite
  INSTALL_RPATH $ORIGIN/.. BUILD_WITH_INSTALL_RPATH ON)

add_library(hsalite-watch MODULE exec/watch.c ${PROJECT_SOURCE_DIR}/loader/error.c)
target_include_directories(hsalite-watch PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(hsalite-watch PRIVATE ${CMAKE_DL_LIBS})
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exec/exports.map)
target_link_options(hsalite-watch PRIVATE -Wl,--version-script=${exports})
set_target_properties(hsalite-watch PROPERTIES LINK_DEPENDS ${exports}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/hsalite)

add_library(hsalite-guard MODULE exec/dlsym.c exec/guard.c exec/hip_calls.c)
set_source_files_properties(exec/dlsym.c PROPERTIES
  COMPILE_OPTIONS "-O2;-foptimize-sibling-calls;-fno-sanitize=all")
target_include_directories(hsalite-guard PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(hsalite-guard PRIVATE hsalite ${CMAKE_DL_LIBS})
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exec/guard.map)
target_link_options(hsalite-guard PRIVATE -Wl,--version-script=${exports})
set_target_properties(hsalite-guard PROPERTIES LINK_DEPENDS ${exports}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/hsalite
  INSTALL_RPATH $ORIGIN/.. BUILD_WITH_INSTALL_RPATH ON)

install(TARGETS hsalite-command DESTINATION bin)
install(TARGETS hsalite-debugger hsalite-guard hsalite-watch DESTINATION lib/hsalite)

# For compressed offload bundles. Without one, the command says so when it meets such a file.
add_library(hsalite-decompress OBJECT code/decompress.c)
target_link_libraries(hsalite-decompress PRIVATE hsalite-loader)
target_include_directories(hsalite-decompress PRIVATE ${PROJECT_SOURCE_DIR}/include)
find_package(PkgConfig REQUIRED)
pkg_check_modules(ZLIB IMPORTED_TARGET zlib)
pkg_check_modules(ZSTD IMPORTED_TARGET libzstd)
foreach(library ZLIB ZSTD)
  if(${library}_FOUND)
    target_link_libraries(hsalite-decompress PRIVATE PkgConfig::${library})
    target_compile_definitions(hsalite-decompress PRIVATE HAVE_${library})
  endif()
endforeach()

# For editing and history at the debugger's prompt.
pkg_check_modules(LIBEDIT IMPORTED_TARGET libedit)
if(LIBEDIT_FOUND)
  target_link_libraries(hsalite-debugger PRIVATE PkgConfig::LIBEDIT)
  set_property(SOURCE debugger/input.c APPEND PROPERTY COMPILE_DEFINITIONS HAVE_LIBEDIT)
endif()

add_subdirectory(manual)
