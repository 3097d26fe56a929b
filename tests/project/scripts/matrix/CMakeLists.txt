# A project with one test of each kind, on a matrix of its own. None of them is ever run.
cmake_minimum_required(VERSION 3.25)
project(matrix LANGUAGES NONE)
enable_testing()
include(../../../../cmake/Testing.cmake)

# ctest shows a test's command only if the program exists.
file(WRITE ${HSALITE_BIN}/hsalite-sim "")
file(CHMOD ${HSALITE_BIN}/hsalite-sim PERMISSIONS OWNER_EXECUTE)
add_custom_target(hsalite-sim)
add_custom_target(hsalite-command)
add_custom_target(needed COMMAND touch made-for-quick)
add_custom_target(unneeded ALL COMMAND touch made-for-all)

set(HSALITE_MAIN_TARGETS a b)
set(HSALITE_TARGETS a b c)
set(HSALITE_PROFILES default linux-6.1 small-bar no-pcie-atomics chaos)

if(WITH_SUITE)
  add_subdirectory(suite)
endif()

hsalite_threaded_tests("^(usual|slow)/")
hsalite_gpu_test(usual COMMAND program ENVIRONMENT NAME=value)
hsalite_gpu_test(traps COMMAND program UNSAFE_ON_HARDWARE NOT_IN linux-6.1)
hsalite_gpu_test(slow COMMAND program NO_PROFILES)
hsalite_gpu_test(pair COMMAND program SIMULATOR --gpu <target> --gpu <target>)
hsalite_gpu_test(machine COMMAND program TARGETS c SIMULATOR --machine name)
hsalite_gpu_test(narrow COMMAND program TARGETS b)
hsalite_gpu_test(wrong COMMAND program TARGETS c NO_PROFILES SIMULATOR_ONLY)
hsalite_threaded_tests("^pair/")
hsalite_unsanitized_tests("^slow/" "they are slow")
hsalite_quick_tests("^(usual/b|pair/)" needed)
