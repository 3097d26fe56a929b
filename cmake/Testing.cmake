# How a test program, a test kernel and a test are declared, and the matrix that a GPU test runs on.

set(HSALITE_TEST_LEVEL plain CACHE STRING "plain, all (adds AMD's runtime) or full (every profile)")
set(HSALITE_PEERS "" CACHE PATH "The conda-forge prefix with AMD's runtime and device library")

set(HSALITE_MAIN_TARGETS gfx906 gfx1102)
set(HSALITE_TARGETS ${HSALITE_MAIN_TARGETS})
set(HSALITE_KERNEL_DIR ${PROJECT_BINARY_DIR}/tests/kernels)
set(HSALITE_BIN ${PROJECT_BINARY_DIR}/bin)

set(HSALITE_WITH_PEERS OFF)
if(NOT HSALITE_TEST_LEVEL STREQUAL plain)
  set(HSALITE_WITH_PEERS ON)
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

# hsalite_test_program(NAME SOURCE... [LIBRARIES LIBRARY...]): a cmocka program in build/tests.
function(hsalite_test_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" LIBRARIES)
  add_executable(${name} ${arg_UNPARSED_ARGUMENTS})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name} PRIVATE PkgConfig::CMOCKA Threads::Threads m ${arg_LIBRARIES})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endfunction()

# hsalite_test_kernel(NAME SOURCE [TARGETS TARGET...] [OPTIONS OPTION...] [DEPENDS FILE...]):
# builds HSALITE_KERNEL_DIR/<target>/NAME.co with hsalite-cc. The CMake target is kernel-NAME.
function(hsalite_test_kernel name source)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "TARGETS;OPTIONS;DEPENDS")
  if(NOT arg_TARGETS)
    set(arg_TARGETS ${HSALITE_TARGETS})
  endif()
  cmake_path(ABSOLUTE_PATH source)
  set(outputs)
  foreach(target IN LISTS arg_TARGETS)
    set(output ${HSALITE_KERNEL_DIR}/${target}/${name}.co)
    file(MAKE_DIRECTORY ${HSALITE_KERNEL_DIR}/${target})
    add_custom_command(OUTPUT ${output} VERBATIM DEPENDS ${source} ${arg_DEPENDS} ${HSALITE_BIN}/hsalite-cc
      COMMAND ${HSALITE_BIN}/hsalite-cc --gpu ${target} ${arg_OPTIONS} ${source} -o ${output})
    list(APPEND outputs ${output})
  endforeach()
  add_custom_target(kernel-${name} ALL DEPENDS ${outputs})
endfunction()

# hsalite_host_test(NAME COMMAND ARG...): a test that needs no GPU, or starts its own simulator.
function(hsalite_host_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" COMMAND)
  add_test(NAME ${name} COMMAND ${arg_COMMAND})
  set_tests_properties(${name} PROPERTIES TIMEOUT 300
    ENVIRONMENT "HSALITE_TEST_BIN=${HSALITE_BIN};HSALITE_TEST_KERNELS=${HSALITE_KERNEL_DIR}")
endfunction()

# hsalite_gpu_test(NAME COMMAND ARG... [TARGETS TARGET...] [ENVIRONMENT NAME=VALUE...]):
# runs the command under the simulator once per target and profile. The test finds its kernels in
# $HSALITE_TEST_KERNELS/$HSALITE_TEST_TARGET and its profile's name in $HSALITE_TEST_PROFILE.
function(hsalite_gpu_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "COMMAND;TARGETS;ENVIRONMENT")
  if(NOT arg_TARGETS)
    set(arg_TARGETS ${HSALITE_TARGETS})
  endif()
  foreach(target IN LISTS arg_TARGETS)
    hsalite_host_test(${name}/${target} COMMAND ${HSALITE_BIN}/hsalite-sim --gpu ${target} --
      env ${arg_ENVIRONMENT} HSALITE_TEST_TARGET=${target} HSALITE_TEST_PROFILE=default
      ${arg_COMMAND})
  endforeach()
endfunction()
