set(work ${CMAKE_CURRENT_BINARY_DIR}/work)

hsalite_host_test(prepare COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/prepare.sh ${work})
hsalite_test_properties("^prepare$" FIXTURES_SETUP installed TIMEOUT 900)

hsalite_shell_tests(use use.sh ${work})
hsalite_test_properties("^use/" FIXTURES_REQUIRED installed)

hsalite_unsanitized_tests(. "they make a build of their own")
