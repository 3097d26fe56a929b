hsalite_shell_tests(setup setup.sh)
hsalite_shell_tests(steps steps.sh)
hsalite_shell_tests(matrix matrix.sh)
hsalite_host_test(apps COMMAND python3 -B ${PROJECT_SOURCE_DIR}/tests/apps/self_test.py)

if(HSALITE_WITH_PEERS)
  hsalite_shell_tests(lint lint.sh)
endif()

hsalite_unsanitized_tests(. "they are about the scripts and the build")
