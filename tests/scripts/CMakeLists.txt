hsalite_shell_tests(scripts setup.sh)
hsalite_shell_tests(scripts/steps steps.sh)
hsalite_shell_tests(matrix matrix.sh)

if(HSALITE_WITH_PEERS)
  hsalite_shell_tests(lint lint.sh)
endif()
