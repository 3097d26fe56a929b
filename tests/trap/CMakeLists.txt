add_library(test-blit-images OBJECT ${PROJECT_SOURCE_DIR}/runtime/blit/images.c)
target_include_directories(test-blit-images PUBLIC ${PROJECT_SOURCE_DIR})

hsalite_test_program(print-code print_code.c LIBRARIES hsalite-trap test-blit-images)
hsalite_host_test(trap/disassembly
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/disassembly.sh $<TARGET_FILE:print-code>)

# The plain level takes any suitable clang, and only version 19 gives the same code.
if(HSALITE_WITH_PEERS)
  hsalite_host_test(trap/arrays-are-current
    COMMAND ${PROJECT_SOURCE_DIR}/scripts/generate-arrays --check)
endif()
