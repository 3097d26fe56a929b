set(work ${CMAKE_CURRENT_BINARY_DIR}/work)

hsalite_host_test(install/prepare COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/prepare.sh ${work})
set_tests_properties(install/prepare PROPERTIES FIXTURES_SETUP installed TIMEOUT 900)

hsalite_shell_tests(install use.sh ${work})
set_tests_properties(${install_tests} PROPERTIES FIXTURES_REQUIRED installed)
