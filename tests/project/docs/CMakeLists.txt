# The links in the manual and in the lessons.

hsalite_host_test(links COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/links.sh ${PROJECT_SOURCE_DIR})
hsalite_unsanitized_tests(. "they only read the docs")
