hsalite_host_test(docs-links COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/links.sh ${PROJECT_SOURCE_DIR})
