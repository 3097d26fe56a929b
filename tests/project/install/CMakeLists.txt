set(work ${CMAKE_CURRENT_BINARY_DIR}/work)

hsalite_host_test(prepare COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/prepare.sh ${work})
hsalite_test_properties("^prepare$" FIXTURES_SETUP installed TIMEOUT 900)

hsalite_shell_tests(use use.sh ${work})
hsalite_test_properties("^use/" FIXTURES_REQUIRED installed)

hsalite_unsanitized_tests(. "they make a build of their own")

# The core alone, in a prefix of its own, under this build's simulator.
set(minimal ${CMAKE_CURRENT_BINARY_DIR}/minimal)
hsalite_host_test(prepare-minimal COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/prepare_minimal.sh
  ${minimal} -DHSALITE_WERROR=${HSALITE_WERROR})
hsalite_test_properties("^prepare-minimal$" FIXTURES_SETUP minimal)

hsalite_shell_tests(minimal minimal.sh ${minimal}/prefix)
# A gfx90c starts with XNACK on, under which the faulty kernel finds its page.
foreach(program standard core amd lifecycle fault)
  hsalite_gpu_test(minimal/api-${program} COMMAND $<TARGET_FILE:api-${program}> SIMULATOR_ONLY
    NO_PROFILES NOT_ON gfx90c ENVIRONMENT HSALITE_TEST_RUNTIME=hsalite
      LD_LIBRARY_PATH=${minimal}/prefix/lib/hsalite)
endforeach()
hsalite_test_properties("^minimal/" FIXTURES_REQUIRED minimal)
