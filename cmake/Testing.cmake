# How a test program, a test kernel and a test are declared, and the matrix that a GPU test runs on.
#
# ctest knows a test by its folder and its NAME: the test `core` of tests/hsa/api is hsa/api/core.
# A PATTERN is a regular expression for this suite's tests, by their names without the folder.

# The matrix. A target is a simulated GPU, and a profile is one way to make it harder to use.
set(HSALITE_MAIN_TARGETS gfx906 gfx1102)
set(HSALITE_TARGETS gfx900 gfx906 gfx908 gfx90a gfx942 gfx1030 gfx1100 gfx1101 gfx1102 gfx1151
  gfx1201)
# These differ little from a target above, so only the level full has them, in the default profile.
set(HSALITE_SIBLINGS gfx90c gfx1036 gfx1103 gfx1150 gfx1200)
set(HSALITE_APUS gfx90c gfx1036 gfx1103 gfx1150 gfx1151 mi300a)
set(HSALITE_PROFILES default linux-6.1 small-bar no-pcie-atomics chaos)
set(HSALITE_CHAOS_SEEDS 50)
set(HSALITE_SAMPLES_PER_TEST 2)

# The simulator's options for each profile that HSALITE_PROFILES may list.
set(HSALITE_PROFILE_default "")
set(HSALITE_PROFILE_linux-6.1 --linux 6.1)
set(HSALITE_PROFILE_small-bar --small-bar)
set(HSALITE_PROFILE_no-pcie-atomics --no-pcie-atomics)
set(HSALITE_PROFILE_chaos --chaos <seed>)

set(HSALITE_TEST_LEVEL plain CACHE STRING
  "plain, all, full or hardware; see docs/internals/testing.md")
set(HSALITE_PEERS "" CACHE PATH "The conda-forge prefix with AMD's runtime and device library")
set(HSALITE_HARDWARE_TARGET "" CACHE STRING "The real GPU's target, for the level hardware")
set(HSALITE_HARDWARE_PROFILE hardware CACHE STRING
  "hardware, and after commas each profile that the real machine is like")
option(HSALITE_MAY_RESET_GPU "Let the level hardware have tests that fault, trap or debug" OFF)
set(HSALITE_KERNELS_FROM "" CACHE PATH "A finished build, whose test kernels serve this one too")

set(HSALITE_TEST_ROOT ${CMAKE_CURRENT_SOURCE_DIR})
set(HSALITE_KERNEL_DIR ${PROJECT_BINARY_DIR}/tests/kernels)
set(HSALITE_BIN ${PROJECT_BINARY_DIR}/bin)
set(HSALITE_WITH_PEERS OFF)

# Sets NAME to the folder of the LLVM that compiles for a target, and NAME_VERSION to its major
# version, or to 0 if there is none.
function(_hsalite_find_llvm name target)
  execute_process(COMMAND ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../scripts/llvm-folder --gpu ${target}
    OUTPUT_VARIABLE folder OUTPUT_STRIP_TRAILING_WHITESPACE ${ARGN})
  set(version 0)
  if(folder)
    execute_process(COMMAND ${folder}/clang -dumpversion OUTPUT_VARIABLE version)
    string(REGEX MATCH "^[0-9]+" version "${version}")
  endif()
  set(${name} ${folder} PARENT_SCOPE)
  set(${name}_VERSION ${version} PARENT_SCOPE)
endfunction()

_hsalite_find_llvm(HSALITE_LLVM gfx906 COMMAND_ERROR_IS_FATAL ANY)
_hsalite_find_llvm(HSALITE_GFX950_LLVM gfx950 ERROR_QUIET)
if(HSALITE_GFX950_LLVM_VERSION GREATER_EQUAL 20) # HSALITE_CLANG may name any
  list(APPEND HSALITE_TARGETS gfx950)
else()
  set(HSALITE_GFX950_LLVM "")
  set(HSALITE_GFX950_LLVM_VERSION 0)
  message(NOTICE "There is no clang 20 or newer, so the cases that compile for gfx950 are left out")
endif()
if(HSALITE_TEST_LEVEL STREQUAL "full")
  list(APPEND HSALITE_TARGETS ${HSALITE_SIBLINGS})
endif()

if(HSALITE_TEST_LEVEL STREQUAL "plain")
  set(HSALITE_TARGETS ${HSALITE_MAIN_TARGETS})
elseif(HSALITE_TEST_LEVEL MATCHES "^(all|full)$")
  if(NOT IS_DIRECTORY "${HSALITE_PEERS}")
    message(FATAL_ERROR "The test level ${HSALITE_TEST_LEVEL} needs AMD's runtime: "
      "set HSALITE_PEERS to its prefix, or let scripts/test --${HSALITE_TEST_LEVEL} install it.")
  endif()
  set(HSALITE_WITH_PEERS ON)
elseif(HSALITE_TEST_LEVEL STREQUAL "hardware" AND HSALITE_HARDWARE_TARGET)
  set(HSALITE_TARGETS ${HSALITE_MAIN_TARGETS} ${HSALITE_HARDWARE_TARGET})
  list(REMOVE_DUPLICATES HSALITE_TARGETS)
else()
  message(FATAL_ERROR "HSALITE_TEST_LEVEL is ${HSALITE_TEST_LEVEL}, but must be plain, all, full, "
    "or hardware together with HSALITE_HARDWARE_TARGET.")
endif()

# Debian 12 is the last to have clang 15, which writes the tests' code objects of versions 2 and 3.
find_program(clang_15 clang-15 NO_CACHE)
if(clang_15)
  set(HSALITE_HAS_CLANG_15 1)
  set(HSALITE_V3 3)
else()
  set(HSALITE_HAS_CLANG_15 0)
  set(HSALITE_V3 "")
  message(NOTICE "There is no clang-15, so the cases for code object versions 2 and 3 are left out")
endif()
add_compile_definitions(LLVM_FOLDER="${HSALITE_LLVM}" LLVM_VERSION=${HSALITE_LLVM_VERSION}
  GFX950_LLVM_FOLDER="${HSALITE_GFX950_LLVM}" GFX950_LLVM_VERSION=${HSALITE_GFX950_LLVM_VERSION}
  HAS_CLANG_15=${HSALITE_HAS_CLANG_15})

find_package(PkgConfig REQUIRED)
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
# cmocka 2 deprecates assertions whose replacements cmocka 1 lacks.
target_compile_definitions(PkgConfig::CMOCKA INTERFACE CMOCKA_DISABLE_DEPRECATION_WARNINGS)
include(${CMAKE_CURRENT_LIST_DIR}/SanitizedTests.cmake)
add_custom_target(test-kernels)
add_custom_target(quick-tests)
add_dependencies(quick-tests hsalite-command hsalite-sim)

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
  file(GLOB_RECURSE compiler ${HSALITE_BIN}/hsalite-cc ${PROJECT_BINARY_DIR}/share/hsalite/cc/*)
  set(outputs)
  foreach(target IN LISTS arg_TARGETS)
    set(output ${HSALITE_KERNEL_DIR}/${target}/${name}.co)
    file(MAKE_DIRECTORY ${HSALITE_KERNEL_DIR}/${target})
    # The other build may be of another level, which takes other targets for some kernels.
    set(finished ${HSALITE_KERNELS_FROM}/tests/kernels/${target}/${name}.co)
    if(HSALITE_KERNELS_FROM AND EXISTS ${finished})
      file(CREATE_LINK ${finished} ${output} SYMBOLIC)
      continue()
    endif()
    add_custom_command(OUTPUT ${output} VERBATIM DEPENDS ${source} ${arg_DEPENDS} ${compiler}
      COMMAND ${HSALITE_BIN}/hsalite-cc --gpu ${target} ${arg_OPTIONS} ${source} -o ${output})
    list(APPEND outputs ${output})
  endforeach()
  add_custom_target(kernel-${name} ALL DEPENDS ${outputs})
  add_dependencies(test-kernels kernel-${name})
endfunction()

# What stands before the name of each test in this folder.
function(_hsalite_suite_prefix result)
  file(RELATIVE_PATH folder ${HSALITE_TEST_ROOT} ${CMAKE_CURRENT_SOURCE_DIR})
  if(folder)
    string(APPEND folder /)
  endif()
  set(${result} "${folder}" PARENT_SCOPE)
endfunction()

# The whole names of this folder's tests so far that match any of the patterns.
function(_hsalite_tests_matching result patterns)
  _hsalite_suite_prefix(prefix)
  string(LENGTH "${prefix}" length)
  get_directory_property(tests TESTS)
  set(matches)
  foreach(test IN LISTS tests)
    string(SUBSTRING ${test} ${length} -1 name)
    foreach(pattern IN LISTS patterns)
      if(name MATCHES "${pattern}")
        list(APPEND matches ${test})
        break()
      endif()
    endforeach()
  endforeach()
  set(${result} "${matches}" PARENT_SCOPE)
endfunction()

# hsalite_test_properties(PATTERN PROPERTY VALUE...): sets ctest's properties of earlier tests.
function(hsalite_test_properties pattern)
  _hsalite_tests_matching(tests "${pattern}")
  if(NOT tests)
    message(FATAL_ERROR "No test of this suite matches ${pattern}")
  endif()
  set_tests_properties(${tests} PROPERTIES ${ARGN})
endfunction()

# hsalite_quick_tests(PATTERN [TARGET...]): gives earlier tests the label "quick". Of the CMake
# targets, scripts/test --quick builds only the library, the commands and those that are named here.
function(hsalite_quick_tests pattern)
  if(HSALITE_TEST_LEVEL STREQUAL "hardware")
    return() # nothing may reach a real GPU before the ladder
  endif()
  hsalite_test_properties("${pattern}" LABELS quick)
  if(ARGN)
    add_dependencies(quick-tests ${ARGN})
  endif()
endfunction()

# hsalite_host_test(NAME COMMAND ARG...): a test that needs no GPU, or starts its own simulator.
function(hsalite_host_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" COMMAND)
  _hsalite_prepare_for_sanitizer(arg_COMMAND)
  _hsalite_suite_prefix(prefix)
  add_test(NAME ${prefix}${name} COMMAND ${arg_COMMAND})
  set(environment HSALITE_TEST_BIN=${HSALITE_BIN} HSALITE_TEST_KERNELS=${HSALITE_KERNEL_DIR}
    HSALITE_TEST_LLVM=${HSALITE_LLVM}
    HSA_DISABLE_COREDUMP_ON_EXCEPTION=1) # or `ulimit -c` would decide what a trap leaves behind
  set_tests_properties(${prefix}${name} PROPERTIES TIMEOUT 300 ENVIRONMENT "${environment}")
endfunction()

# The item at any index, as if the list went round in a circle.
function(_hsalite_pick result items index)
  list(LENGTH items count)
  math(EXPR index "(${index}) % ${count}")
  list(GET items ${index} item)
  set(${result} ${item} PARENT_SCOPE)
endfunction()

# The three functions below return runs, each written TARGET/PROFILE or TARGET/chaos/SEED.

# The sample depends on the test's name alone, so that adding a test moves no other. Each choice has
# its own digits of the hash, or lists of equal length would always pair up in the same way.
function(_hsalite_sampled_runs result test targets profiles)
  string(SHA256 hash ${test})
  string(SUBSTRING ${hash} 0 4 first_target)
  string(SUBSTRING ${hash} 4 4 first_profile)
  string(SUBSTRING ${hash} 8 3 first_seed)
  set(runs)
  foreach(sample RANGE 1 ${HSALITE_SAMPLES_PER_TEST})
    _hsalite_pick(target "${targets}" "0x${first_target} + ${sample}")
    _hsalite_pick(profile "${profiles}" "0x${first_profile} + ${sample}")
    if(profile STREQUAL "chaos")
      math(EXPR seed "0x${first_seed} + ${sample}")
      string(APPEND profile /${seed})
    endif()
    list(APPEND runs ${target}/${profile})
  endforeach()
  set(${result} ${runs} PARENT_SCOPE)
endfunction()

function(_hsalite_every_run result targets profiles)
  set(runs)
  foreach(profile IN LISTS profiles)
    if(profile STREQUAL "chaos")
      foreach(seed RANGE 1 ${HSALITE_CHAOS_SEEDS})
        _hsalite_pick(target "${targets}" ${seed})
        list(APPEND runs ${target}/chaos/${seed})
      endforeach()
    else()
      list(TRANSFORM targets APPEND /${profile} OUTPUT_VARIABLE profile_runs)
      list(APPEND runs ${profile_runs})
    endif()
  endforeach()
  set(${result} ${runs} PARENT_SCOPE)
endfunction()

function(_hsalite_runs_of_level result test named_targets profiles)
  set(always ${HSALITE_MAIN_TARGETS})
  set(targets ${HSALITE_TARGETS})
  if(named_targets)
    set(always ${named_targets})
    set(targets ${named_targets})
  endif()
  _hsalite_every_run(runs "${always}" default)
  set(more)
  if(HSALITE_SANITIZER AND HSALITE_TEST_LEVEL STREQUAL "plain")
    # As many runs as usual, but spread over the profiles, each of which has code of its own.
    _hsalite_sampled_runs(runs ${test} "${targets}" "${profiles}")
  elseif(HSALITE_TEST_LEVEL STREQUAL "all")
    _hsalite_sampled_runs(more ${test} "${targets}" "${profiles}")
  elseif(HSALITE_TEST_LEVEL STREQUAL "full")
    _hsalite_every_run(siblings "${targets}" default)
    if(targets STREQUAL HSALITE_TARGETS AND gfx942 IN_LIST targets)
      list(APPEND siblings mi300a/default)
    endif()
    list(REMOVE_ITEM targets ${HSALITE_SIBLINGS})
    if(targets)
      _hsalite_every_run(more "${targets}" "${profiles}")
    endif()
    list(APPEND more ${siblings})
  endif()
  list(APPEND runs ${more})
  list(REMOVE_DUPLICATES runs)
  set(${result} ${runs} PARENT_SCOPE)
endfunction()

# hsalite_gpu_test(NAME COMMAND ARG... [TARGETS TARGET...] [ENVIRONMENT NAME=VALUE...]
#                  [SIMULATOR OPTION...] [NO_PROFILES] [NOT_IN PROFILE...] [NOT_ON TARGET...]
#                  [UNSAFE_ON_HARDWARE] [SIMULATOR_ONLY]):
# runs the command under the simulator once per target and profile. The test finds its kernels in
# $HSALITE_TEST_KERNELS/$HSALITE_TEST_TARGET, and asks in_profile about its profile.
#   TARGETS             these targets and no others, each of them at every level
#   SIMULATOR           more options, in which <target> is replaced; a --gpu or --machine among
#                       them takes the place of the usual GPU. The test never runs on hardware.
#   NO_PROFILES         the default profile only
#   NOT_IN              neither in these profiles, nor on a real machine that is like one of them
#   NOT_ON              not on these GPUs, simulated or real
#   UNSAFE_ON_HARDWARE  the test faults or traps on purpose, or uses the debugger. On hardware it
#                       runs only with scripts/test --may-reset-gpu.
#   SIMULATOR_ONLY      the test never runs on hardware: it is a deliberately wrong client, or it
#                       relies on the simulator in another way
function(hsalite_gpu_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "NO_PROFILES;UNSAFE_ON_HARDWARE;SIMULATOR_ONLY" ""
    "COMMAND;TARGETS;ENVIRONMENT;SIMULATOR;NOT_IN;NOT_ON")
  _hsalite_suite_prefix(prefix)
  if(HSALITE_TEST_LEVEL STREQUAL "hardware")
    set(target ${HSALITE_HARDWARE_TARGET})
    set(test ${prefix}${name}/${target})
    if(arg_SIMULATOR_ONLY OR arg_SIMULATOR OR (arg_TARGETS AND NOT target IN_LIST arg_TARGETS)
       OR target IN_LIST arg_NOT_ON OR (arg_UNSAFE_ON_HARDWARE AND NOT HSALITE_MAY_RESET_GPU))
      return()
    endif()
    foreach(profile IN LISTS arg_NOT_IN)
      if(HSALITE_HARDWARE_PROFILE MATCHES ",${profile}")
        message(NOTICE "${prefix}${name} is left out: this machine is like the profile ${profile}")
        return()
      endif()
    endforeach()
    hsalite_host_test(${name}/${target} COMMAND env ${arg_ENVIRONMENT}
      HSALITE_TEST_TARGET=${target} HSALITE_TEST_PROFILE=${HSALITE_HARDWARE_PROFILE} ${arg_COMMAND})
    set_tests_properties(${test} PROPERTIES LABELS hardware)
    if(NOT arg_UNSAFE_ON_HARDWARE)
      set_tests_properties(${test} PROPERTIES COST 1) # ctest starts with the costliest
    endif()
    return()
  endif()

  if(NOT "--gpu" IN_LIST arg_SIMULATOR AND NOT "--machine" IN_LIST arg_SIMULATOR)
    list(PREPEND arg_SIMULATOR --gpu <target>)
  endif()
  if(arg_NO_PROFILES)
    set(HSALITE_PROFILES default)
  endif()
  set(is_on_rocr OFF)
  if("HSALITE_TEST_RUNTIME=rocr" IN_LIST arg_ENVIRONMENT)
    set(is_on_rocr ON)
    list(APPEND arg_NOT_ON gfx950) # which is newer than ROCr 6.3.3
  endif()
  list(REMOVE_ITEM HSALITE_PROFILES ${arg_NOT_IN})
  _hsalite_runs_of_level(runs ${prefix}${name} "${arg_TARGETS}" "${HSALITE_PROFILES}")
  foreach(run IN LISTS runs)
    string(REPLACE / ";" parts ${run})
    list(POP_FRONT parts target profile seed)
    set(options ${arg_SIMULATOR} ${HSALITE_PROFILE_${profile}})
    if(target IN_LIST arg_NOT_ON)
      continue()
    elseif(target IN_LIST HSALITE_APUS AND options MATCHES "--no-pcie-atomics|--small-bar")
      continue() # an APU has no such link
    endif()
    # ROCr 6.3.3 gives this GPU too small a save area, which only the kernels of its time accept.
    if(target STREQUAL "gfx1151" AND is_on_rocr)
      if("--linux" IN_LIST options)
        continue()
      endif()
      list(APPEND options --small-save-area --waive small-save-area)
    endif()
    list(TRANSFORM options REPLACE <target> ${target})
    list(TRANSFORM options REPLACE <seed> "${seed}")
    string(REPLACE mi300a gfx942 target ${target}) # as its kernels and its runtime call it
    string(REPLACE /default "" run ${run})
    set(environment ${arg_ENVIRONMENT})
    if(target STREQUAL "gfx950")
      list(APPEND environment HSALITE_TEST_LLVM=${HSALITE_GFX950_LLVM})
    endif()
    hsalite_host_test(${name}/${run} COMMAND ${HSALITE_BIN}/hsalite-sim ${options} --
      env ${environment} HSALITE_TEST_TARGET=${target} HSALITE_TEST_PROFILE=${profile}
      ${arg_COMMAND})
  endforeach()
endfunction()

# hsalite_shell_tests(NAME SCRIPT [ARG...]): one host test for each function test_* in a script that
# uses tests/shell.sh.
function(hsalite_shell_tests name script)
  cmake_path(ABSOLUTE_PATH script)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${script})
  file(STRINGS ${script} cases REGEX "^test_[a-z0-9_]+\\(\\)")
  list(TRANSFORM cases REPLACE "^test_([a-z0-9_]+).*" "\\1")
  _hsalite_suite_prefix(prefix)
  foreach(case IN LISTS cases)
    hsalite_host_test(${name}/${case} COMMAND bash ${script} ${case} ${ARGN})
    set_tests_properties(${prefix}${name}/${case} PROPERTIES SKIP_RETURN_CODE 77)
  endforeach()
endfunction()
