# Helpers for every suite. Only gpu.c needs an HSA runtime, and the test program links its own.
add_library(test-support STATIC command.c environment.c gpu.c profile.c)
target_include_directories(test-support
  PUBLIC ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(test-support PUBLIC PkgConfig::CMOCKA)
set_target_properties(test-support PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
