# The simulator's results against values from outside it: the host CPU, libm and plain C models.

# Single operations. Each program builds its own kernel as it runs, so a target that a test level
# leaves out costs nothing.

add_library(checks-rig OBJECT rig/examples.c rig/property.c rig/rig.c rig/values.c)
target_link_libraries(checks-rig PUBLIC test-support hsalite)
target_compile_definitions(checks-rig
  PRIVATE FRAME_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/rig/kernels")
# The models round as the GPU is told to, and fuse nothing unasked.
target_compile_options(checks-rig PUBLIC -frounding-math -ffp-contract=off)

# checks_suite(FILE_NAME [KEYWORD OF hsalite_gpu_test...])
function(checks_suite suite)
  string(REPLACE _ - name ${suite})
  hsalite_test_program(checks-${name} ${suite}.c LIBRARIES checks-rig)
  # Hundreds of small loops: it is quicker not to optimise them.
  target_compile_options(checks-${name} PRIVATE -O0)
  hsalite_gpu_test(${name} NO_PROFILES COMMAND $<TARGET_FILE:checks-${name}> ${ARGN})
endfunction()

foreach(suite integer scalar float modifiers compiled flushing cross_lane atomics guides)
  checks_suite(${suite})
endforeach()

set(captured_targets ${HSALITE_TARGETS})
list(FILTER captured_targets INCLUDE REGEX "^gfx1[12]")
checks_suite(captures TARGETS ${captured_targets})
hsalite_quick_tests("^(integer|scalar|float)/" checks-integer checks-scalar checks-float)

# The tests above take the best build of the simulator that this CPU can run. glibc's tunable hides
# features from the dynamic linker, which then loads a lesser one.
if(HSALITE_CPU_LEVELS AND HSALITE_WITH_PEERS)
  set(targets gfx906 gfx1201)
  set(hidden_features AVX2 AVX512F)
  foreach(suite integer float modifiers compiled cross-lane)
    foreach(target feature IN ZIP_LISTS targets hidden_features)
      hsalite_gpu_test(${suite}/without-${feature} TARGETS ${target} NO_PROFILES SIMULATOR_ONLY
        ENVIRONMENT GLIBC_TUNABLES=glibc.cpu.hwcaps=-${feature}
        COMMAND $<TARGET_FILE:checks-${suite}>)
    endforeach()
  endforeach()
endif()

# Whole programs

hsalite_test_program(checks-csmith csmith/run_kernel.c LIBRARIES hsalite)

if(HSALITE_WITH_PEERS)
  # Five seeds for each family, chosen so that every program ends.
  set(families gfx906 gfx90a gfx942 gfx1030 gfx1102 gfx1151 gfx1201)
  set(first_seeds 1 29 34 1 39 29 34)
  foreach(target first IN ZIP_LISTS families first_seeds)
    math(EXPR last "${first} + 4")
    hsalite_gpu_test(csmith TARGETS ${target} NO_PROFILES
      COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/csmith/compare.sh ${PROJECT_BINARY_DIR} ${first} ${last})
  endforeach()
endif()

hsalite_unsanitized_tests(. "they are about the simulator")
