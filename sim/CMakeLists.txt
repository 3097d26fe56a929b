# hsalite-sim builds a machine and starts a program with libhsalite-sim.so preloaded.

find_package(PkgConfig REQUIRED)
pkg_check_modules(SIM_DRM REQUIRED libdrm) # for the render nodes' ioctl layouts alone

# The tables that both read.
add_library(sim-targets OBJECT
  check/kinds.c machine/families.c machine/targets.c report/rules.c report/text.c)
target_include_directories(sim-targets PUBLIC .)
set_target_properties(sim-targets PROPERTIES C_VISIBILITY_PRESET hidden)

add_executable(hsalite-sim
  command/findings.c command/main.c command/options.c command/program.c
  counters/profile.c counters/profile_file.c counters/report/advice.c counters/report/page.c
  counters/report/picture.c counters/report/gather.c counters/report/source.c
  counters/report/table.c counters/report/words.c
  machine/capture.c machine/capture_files.c machine/hive.c machine/memory.c machine/named.c
  machine/pci.c machine/root.c machine/sysfs.c machine/topology.c machine/tree.c)
target_link_libraries(hsalite-sim PRIVATE sim-targets)

# What is the same in every build of the preloaded library.
add_library(sim-device OBJECT
  libc/descriptors.c libc/pages.c libc/paths.c libc/yield.c
  driver/areas.c driver/backing.c driver/budget.c driver/debug.c driver/debug_control.c
  driver/debug_events.c
  driver/dmabuf.c driver/dmabuf_file.c driver/gem.c driver/gem_va.c driver/leases.c
  driver/mappings.c driver/numbers.c driver/objects.c driver/syncobj.c
  driver/events.c driver/evictions.c driver/files.c driver/host.c driver/interrupts.c
  driver/gws.c driver/ioctl.c driver/memory.c driver/process.c driver/queue_buffers.c
  driver/queues.c driver/ranges.c driver/render.c driver/sdma_engines.c driver/svm.c
  gpu/aql.c gpu/caches.c gpu/code.c gpu/context.c gpu/cores.c gpu/dispatch.c gpu/pm4.c
  gpu/retry.c gpu/scheduler.c gpu/scratch.c gpu/sdma.c gpu/signals.c gpu/vm.c
  gpu/observers.c
  check/barriers.c check/races/fences.c check/races/marks.c
  check/races/order.c check/races/reports.c
  check/races/spins.c check/races/store.c
  check/buffers.c check/calls.c check/contents.c check/findings.c check/misses.c
  check/sites.c check/suspects.c check/wave_threads.c check/wording.c
  counters/ledger.c counters/operations.c
  counters/profile.c counters/profile_file.c counters/statistics.c
  program/code.c program/list.c
  report/report.c report/run.c)
target_include_directories(sim-device SYSTEM PRIVATE ${SIM_DRM_INCLUDE_DIRS})
target_link_libraries(sim-device PRIVATE sim-targets)
set_target_properties(sim-device PROPERTIES C_VISIBILITY_PRESET hidden)

add_subdirectory(isa)

# These parts of the observers run for every access, so they are built like the shader core.
function(add_preload target core folder)
  add_library(${target} MODULE
    check/memory.c check/races/conflicts.c check/races/pieces.c check/races/postponed.c
    check/races/races.c counters/counters.c counters/measure.c counters/tally.c)
  target_include_directories(${target} SYSTEM PRIVATE ${SIM_DRM_INCLUDE_DIRS})
  target_link_libraries(${target} PRIVATE sim-device sim-targets ${core} ${CMAKE_DL_LIBS})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME hsalite-sim C_VISIBILITY_PRESET hidden
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
  add_dependencies(hsalite-sim ${target})
  install(TARGETS ${target} DESTINATION ${folder})
endfunction()

add_preload(sim-preload sim-isa lib/hsalite)
foreach(level IN LISTS HSALITE_CPU_LEVELS)
  add_preload(sim-preload-${level} sim-isa-${level} lib/hsalite/glibc-hwcaps/${level})
  set_target_properties(sim-preload-${level} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endforeach()

# What is really preloaded: an empty ELF filter, for which the dynamic linker loads the best of the
# above that the CPU can run. It asks in each process, so the answer also holds under valgrind.
# Unlike a RUNPATH, an RPATH comes before the user's LD_LIBRARY_PATH.
add_library(sim-chooser MODULE libc/chooser.c)
target_link_options(sim-chooser PRIVATE LINKER:-F,libhsalite-sim.so,--disable-new-dtags)
set_target_properties(sim-chooser PROPERTIES OUTPUT_NAME hsalite-sim-chooser
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/hsalite
  INSTALL_RPATH $ORIGIN BUILD_WITH_INSTALL_RPATH ON)

# Names and source lines. It is loaded when they are first wanted.
pkg_check_modules(SIM_DW REQUIRED IMPORTED_TARGET libdw libelf)
add_library(sim-symbols MODULE program/symbols.c)
target_include_directories(sim-symbols PRIVATE .)
target_link_libraries(sim-symbols PRIVATE PkgConfig::SIM_DW -l:libstdc++.so.6)
set_target_properties(sim-symbols PROPERTIES OUTPUT_NAME hsalite-sim-symbols
  C_VISIBILITY_PRESET hidden LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/hsalite)

# What --check puts in front of the program's allocations and copies.
add_library(sim-hooks MODULE check/hooks/hip.c check/hooks/hook.c check/hooks/hsa.c)
target_include_directories(sim-hooks PRIVATE .)
# They declare the functions without the runtimes' headers, so only the calling convention agrees.
target_compile_options(sim-hooks PRIVATE $<$<C_COMPILER_ID:Clang>:-fno-sanitize=function>)
target_link_libraries(sim-hooks PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(sim-hooks PROPERTIES OUTPUT_NAME hsalite-sim-hooks
  C_VISIBILITY_PRESET hidden LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/hsalite)
add_dependencies(hsalite-sim sim-chooser sim-symbols sim-hooks)

install(TARGETS hsalite-sim DESTINATION bin)
install(TARGETS sim-chooser sim-symbols sim-hooks DESTINATION lib/hsalite)
