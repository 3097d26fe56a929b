# Which of the host's limits a message blames.
hsalite_test_program(limits-remedies remedies.c LIBRARIES test-support)
target_include_directories(limits-remedies PRIVATE ${PROJECT_SOURCE_DIR})
hsalite_host_test(remedies COMMAND limits-remedies)
