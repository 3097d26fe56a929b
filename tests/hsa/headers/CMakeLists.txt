# include/hsa against the headers that AMD ships with ROCr.
set(check bash ${CMAKE_CURRENT_SOURCE_DIR}/check.sh)
set(ours ${PROJECT_SOURCE_DIR}/include)

hsalite_unsanitized_tests(. "they only compile the headers")
hsalite_host_test(each_header_stands_alone COMMAND ${check} stand_alone ${ours})
if(HSALITE_WITH_PEERS)
  foreach(case ours_match_rocr the_core_is_complete changes_are_caught)
    hsalite_host_test(${case} COMMAND ${check} ${case} ${ours} ${HSALITE_PEERS}/include)
  endforeach()
endif()
