# Failures as structs, the levels of messages, and stacks that are unwound through the library.

hsalite_test_kernel(runtime-failing ../fault-reports/kernels/failing.hip OPTIONS -DNDEBUG)
hsalite_test_program(failures-facts facts.c LIBRARIES runtime-fixture test-support hsalite)
add_dependencies(failures-facts kernel-runtime-failing)
hsalite_gpu_test(facts COMMAND $<TARGET_FILE:failures-facts> UNSAFE_ON_HARDWARE)
hsalite_quick_tests("^facts/" failures-facts)

# The project has no C++ compiler of its own, and the tests' clang is one.
add_custom_command(OUTPUT throw.o VERBATIM DEPENDS throw.cpp throw.h
  COMMAND ${HSALITE_LLVM}/clang++ -O1 -fPIC -Wall -Werror
    -c ${CMAKE_CURRENT_SOURCE_DIR}/throw.cpp -o throw.o)
add_library(failures-throw STATIC throw.o)
set_target_properties(failures-throw PROPERTIES LINKER_LANGUAGE C
  ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_link_libraries(failures-throw INTERFACE -l:libstdc++.so.6 -l:libgcc_s.so.1)

hsalite_test_program(failures-unwinding unwinding.c
  LIBRARIES runtime-fixture test-support failures-throw hsalite ${CMAKE_DL_LIBS})
set_target_properties(failures-unwinding PROPERTIES ENABLE_EXPORTS ON) # so that main has a name
add_dependencies(failures-unwinding runtime-kernels)
hsalite_gpu_test(unwinding COMMAND $<TARGET_FILE:failures-unwinding> UNSAFE_ON_HARDWARE)

pkg_check_modules(STATIC_NEEDS REQUIRED IMPORTED_TARGET libelf libdrm_amdgpu)
hsalite_test_program(failures-unwinding-static unwinding.c ../launch/fixture.c
  LIBRARIES test-support failures-throw ${PROJECT_BINARY_DIR}/lib/libhsalite.a
    PkgConfig::STATIC_NEEDS ${CMAKE_DL_LIBS})
set_target_properties(failures-unwinding-static PROPERTIES ENABLE_EXPORTS ON)
add_dependencies(failures-unwinding-static runtime-kernels hsalite-static)
hsalite_gpu_test(unwinding/static COMMAND $<TARGET_FILE:failures-unwinding-static>
  TARGETS gfx1102 NO_PROFILES UNSAFE_ON_HARDWARE)
