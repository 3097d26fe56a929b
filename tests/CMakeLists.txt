include(${PROJECT_SOURCE_DIR}/cmake/Testing.cmake)

add_subdirectory(support)

# Each folder GROUP/SUITE with a CMakeLists.txt is a suite.
file(GLOB suites CONFIGURE_DEPENDS */*/CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
