hsalite_shell_tests(cc compile.sh)

if(HSALITE_WITH_PEERS)
  hsalite_shell_tests(cc new_library.sh ${HSALITE_PEERS})
endif()
