# The shape of the library: its layers, its exports, and the wording of its refusals.

get_target_property(layers hsalite-runtime HSALITE_LAYERS)
set(objects)
foreach(piece gpu kfd loader trap runtime)
  string(APPEND objects "$<JOIN:$<TARGET_OBJECTS:hsalite-${piece}>,\n>\n")
endforeach()
file(GENERATE OUTPUT objects.txt CONTENT "${objects}")

hsalite_shell_tests(layers layers.sh ${CMAKE_CURRENT_BINARY_DIR}/objects.txt ${layers})
hsalite_shell_tests(exports exports.sh ${CMAKE_CURRENT_BINARY_DIR}/objects.txt $<TARGET_FILE:hsalite>)
hsalite_shell_tests(refusals refusals.sh)
hsalite_quick_tests(.)
hsalite_unsanitized_tests(. "they read the source and the objects")
