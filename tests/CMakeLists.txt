include(${PROJECT_SOURCE_DIR}/cmake/Testing.cmake)

hsalite_unsanitized_tests("^(abi|cc|docs-links|install|lint|matrix|scripts)(/|$)"
  "they are about the headers, the compiler, the docs or the build")
hsalite_unsanitized_tests("^(sim-|checks-|trap/)" "they are about the simulator, or about GPU code")
hsalite_unsanitized_tests("^tools/exec/" "they preload the library into uninstrumented programs")
hsalite_threaded_tests("^api-(standard|core|amd|lifecycle|fault|two-gpus)/")
hsalite_threaded_tests("^runtime-(launch|services|failures)/")
# Not the terminal's: ThreadSanitizer holds Ctrl-C back from a thread that waits in the driver.
hsalite_threaded_tests("^debugger/a_(script|trap|memory_fault)_")
hsalite_threaded_tests("^(debug-(session|control|exceptions|two_gpus)|faults/client)/")

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
