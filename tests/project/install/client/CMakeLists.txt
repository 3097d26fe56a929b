# A user's project: two of the samples, on an installed hsalite or on one from a git URL.
cmake_minimum_required(VERSION 3.25)
project(client LANGUAGES C)

if(HSALITE_URL)
  include(FetchContent)
  FetchContent_Declare(hsalite GIT_REPOSITORY ${HSALITE_URL} GIT_TAG main)
  FetchContent_MakeAvailable(hsalite)
else()
  find_package(hsalite 0.1 REQUIRED)
endif()

foreach(sample 00-hello/hello_printf 03-packet/vector_add)
  cmake_path(GET sample FILENAME name)
  add_executable(${name} ../../../../samples/${sample}.c)
  target_link_libraries(${name} PRIVATE hsalite::hsalite)
endforeach()
