hsalite_test_program(test-format format.c ${PROJECT_SOURCE_DIR}/runtime/hostcall/format.c)
target_include_directories(test-format PRIVATE ${PROJECT_SOURCE_DIR})
hsalite_host_test(format COMMAND test-format)
