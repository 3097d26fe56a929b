# The shader core by itself: rig.c stands in for the driver, so no simulator or runtime is started.
add_library(isa-rig STATIC rig.c rig_code.c rig_debugger.c)
target_link_libraries(isa-rig PUBLIC sim-isa test-support)
set_target_properties(isa-rig PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

foreach(name compiled decode exceptions gfx12 instructions rules saves scheduling)
  hsalite_test_program(isa-${name} ${name}.c LIBRARIES isa-rig)
  hsalite_host_test(${name} COMMAND isa-${name})
endforeach()
hsalite_host_test(compiled/chaos COMMAND isa-compiled 1)
hsalite_quick_tests("^(instructions|rules)$" isa-instructions isa-rules)

hsalite_test_program(isa-random_code random_code.c LIBRARIES isa-rig ${CMAKE_DL_LIBS})
foreach(build portable ${HSALITE_CPU_LEVELS})
  string(REPLACE -portable "" core sim-isa-${build})
  add_library(one-step-${build} MODULE one_step.c)
  target_include_directories(one-step-${build} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(one-step-${build} PRIVATE ${core})
  set_target_properties(one-step-${build} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_dependencies(isa-random_code one-step-${build})
endforeach()
hsalite_host_test(random_code
  COMMAND isa-random_code ${PROJECT_BINARY_DIR}/tests portable ${HSALITE_CPU_LEVELS})

# compiled.c has the same list.
function(isa_build name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "TARGETS;OPTIONS")
  hsalite_test_kernel(isa-${name} kernels/compiled.c DEPENDS kernels/work.h
    TARGETS ${arg_TARGETS} OPTIONS -nogpulib ${arg_OPTIONS})
  add_dependencies(isa-compiled kernel-isa-${name})
endfunction()
set(gfx950_if_known)
if(HSALITE_GFX950_LLVM)
  set(gfx950_if_known gfx950)
endif()
isa_build(O2 TARGETS gfx900 gfx906 gfx908 gfx90a gfx942 ${gfx950_if_known}
  gfx1030 gfx1100 gfx1101 gfx1102 gfx1151 gfx1201)
isa_build(O0 TARGETS gfx906 gfx942 gfx1030 gfx1102 gfx1201 OPTIONS -O0)
isa_build(wave64 TARGETS gfx1030 gfx1100 gfx1201 OPTIONS -mwavefrontsize64)
isa_build(preload TARGETS gfx90a gfx942 OPTIONS -mllvm -amdgpu-kernarg-preload-count=2)
hsalite_test_kernel(isa-spill kernels/spill.cl TARGETS gfx900 gfx908 gfx90a gfx942 gfx1030 gfx1101
  gfx1201 OPTIONS -nogpulib)
add_dependencies(isa-compiled kernel-isa-spill)

hsalite_unsanitized_tests(. "they are about the simulator")
