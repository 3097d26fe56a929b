if(HSALITE_LLVM_VERSION EQUAL 19) # another would generate other code
  hsalite_host_test(arrays-are-current
    COMMAND ${PROJECT_SOURCE_DIR}/scripts/generate-arrays --check)
endif()

hsalite_test_program(print-code print_code.c LIBRARIES hsalite-gpu)
hsalite_host_test(disassembly
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/disassembly.sh $<TARGET_FILE:print-code>)

hsalite_test_program(test-blit-kernels blit.c LIBRARIES hsalite-gpu sim-isa)
hsalite_host_test(blit-kernels COMMAND test-blit-kernels)

set(targets gfx906 gfx90a gfx942 gfx1030 gfx1102 gfx1201)
hsalite_test_program(test-trap-handlers handlers.c machine.c model.c LIBRARIES hsalite-gpu sim-isa)
foreach(target IN LISTS targets)
  hsalite_host_test(model/${target} COMMAND test-trap-handlers ${target})
endforeach()
hsalite_quick_tests("^model/" test-trap-handlers)

hsalite_test_program(test-trap-variants variants.c machine.c model.c LIBRARIES hsalite-gpu sim-isa)
foreach(target IN ITEMS gfx906 gfx942 gfx1030 gfx1102 gfx1201)
  hsalite_host_test(variants/${target} COMMAND test-trap-variants ${target})
endforeach()

if(HSALITE_TEST_LEVEL STREQUAL "full")
  set(families gfx9 gfx94x gfx103 gfx11 gfx12)
  set(their_targets gfx906 gfx942 gfx1030 gfx1102 gfx1201)
  foreach(family target IN ZIP_LISTS families their_targets)
    hsalite_host_test(mutants/${family} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/mutants.sh
      no_instruction_can_be_left_out $<TARGET_FILE:print-code> $<TARGET_FILE:test-trap-handlers>
      trap-${family} ${target})
  endforeach()
endif()

# AMD's handler goes from its runtime's memory through a pipe, and is stored nowhere.
if(HSALITE_WITH_PEERS)
  hsalite_test_program(print-peer print_peer.c
    LIBRARIES ${HSALITE_PEERS}/lib/libhsa-runtime64.so.1 ${CMAKE_DL_LIBS})
  target_include_directories(print-peer PRIVATE ${PROJECT_SOURCE_DIR}/include)
  foreach(target IN LISTS targets)
    hsalite_host_test(rocr/${target} COMMAND bash -o pipefail -c
      [["$0" --gpu "$1" -- "$2" | "$3" "$1" --peer]] ${HSALITE_BIN}/hsalite-sim ${target}
      $<TARGET_FILE:print-peer> $<TARGET_FILE:test-trap-handlers>)
  endforeach()
endif()

hsalite_unsanitized_tests(. "they are about GPU code")
