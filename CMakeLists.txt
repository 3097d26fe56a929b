cmake_minimum_required(VERSION 3.25)
project(hsalite VERSION 0.2.0 LANGUAGES C
        DESCRIPTION "A compact HSA runtime and code-object loader over Linux KFD")

option(HSALITE_TESTS "Build the tests, which need cmocka and clang for AMDGPU" OFF)
option(HSALITE_MINIMAL "Build only the library, and that without its parts" OFF)
option(HSALITE_WERROR "Treat compiler warnings as errors" OFF)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_definitions(_GNU_SOURCE)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  # The build tree has the installed layout, so programs find each other the same way in both.
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  include(cmake/Warnings.cmake)
  include(cmake/Sanitizers.cmake)
endif()

find_package(Threads REQUIRED)

foreach(folder gpu kfd loader)
  add_subdirectory(${folder})
endforeach()
if(NOT HSALITE_MINIMAL)
  add_subdirectory(trap)
endif()
add_subdirectory(runtime)

# As a subproject, hsalite is the shared library and nothing else.
if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

include(cmake/Install.cmake)

if(HSALITE_MINIMAL)
  if(HSALITE_TESTS)
    message(FATAL_ERROR "HSALITE_MINIMAL leaves out the simulator and the commands, which the tests "
      "need. Turn one of the two off: the tests of a whole build also try a minimal one.")
  endif()
  return()
endif()

# The simulator is also built for AVX2 and for AVX-512. A sanitizer would see less of those.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64 AND NOT HSALITE_SANITIZER)
  set(HSALITE_CPU_LEVELS x86-64-v3 x86-64-v4)
endif()

foreach(folder sim source tools/cc tools python samples)
  add_subdirectory(${folder})
endforeach()
add_subdirectory(bench/host EXCLUDE_FROM_ALL)
include(cmake/Packages.cmake)

if(HSALITE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
