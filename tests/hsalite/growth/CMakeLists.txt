# What grows with a count or a size: the time of one operation, and the memory of a load.

set(targets gfx942 gfx1102)
foreach(count 1 2000 20000)
  hsalite_test_kernel(growth-${count} kernels/many.S OPTIONS -DKERNELS=${count} TARGETS ${targets})
endforeach()
hsalite_test_kernel(growth-weak kernels/data.S OPTIONS -DSIZE=8 -DWEAK TARGETS gfx942)
hsalite_test_kernel(growth-tiny kernels/data.S OPTIONS -DSIZE=8 TARGETS ${targets})
hsalite_test_kernel(growth-pause kernels/pause.hip TARGETS gfx942)
# Just over a megabyte, so that a whole large page would nearly double it.
hsalite_test_kernel(growth-medium kernels/data.S OPTIONS -DSIZE=1100000 TARGETS gfx1102)
hsalite_test_kernel(growth-large kernels/data.S OPTIONS -DSIZE=32000000 TARGETS gfx1102)

add_library(growth-level OBJECT level.c)
target_link_libraries(growth-level PUBLIC test-support)
add_dependencies(growth-level kernel-growth-1 kernel-growth-2000 kernel-growth-20000
  kernel-growth-tiny kernel-growth-weak kernel-growth-pause)

foreach(name executables modules observed debugger)
  hsalite_test_program(growth-${name} ${name}.c
    LIBRARIES growth-level runtime-fixture test-support hsalite)
endforeach()

set(only_once NO_PROFILES SIMULATOR_ONLY)
hsalite_gpu_test(executables COMMAND $<TARGET_FILE:growth-executables> TARGETS gfx1102 ${only_once})
hsalite_gpu_test(modules COMMAND $<TARGET_FILE:growth-modules> TARGETS gfx1102 ${only_once})
hsalite_gpu_test(observed COMMAND $<TARGET_FILE:growth-observed> TARGETS gfx942 ${only_once})
hsalite_gpu_test(observed/timeline COMMAND $<TARGET_FILE:growth-observed> TARGETS gfx1102
  ENVIRONMENT HSALITE_TRACE=/dev/null ${only_once})
hsalite_gpu_test(observed/log COMMAND $<TARGET_FILE:growth-observed> TARGETS gfx1102
  ENVIRONMENT HSALITE_LOG=1 ${only_once})
# This GPU has room for the most waves.
hsalite_gpu_test(debugger COMMAND $<TARGET_FILE:growth-debugger> TARGETS gfx942 ${only_once})

if(HSALITE_WITH_PEERS)
  hsalite_test_program(growth-load-memory load_memory.c LIBRARIES test-support hsa-runtime64)
  # A RUNPATH yields to LD_LIBRARY_PATH; an RPATH would not.
  target_link_options(growth-load-memory PRIVATE LINKER:--enable-new-dtags)
  add_dependencies(growth-load-memory
    kernel-growth-tiny kernel-growth-medium kernel-growth-large kernel-growth-20000)
  hsalite_shell_tests(load-memory load_memory.sh $<TARGET_FILE:growth-load-memory>
    ${PROJECT_BINARY_DIR}/lib/hsalite ${HSALITE_PEERS}/lib)
  hsalite_unsanitized_tests("^load-memory" "compares resident memory with AMD's runtime")
endif()
