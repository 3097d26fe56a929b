# The matrix cores, in the shader core by itself, against plain C models and results from cards.
add_library(matrix-rig STATIC bench.c formats.c)
target_link_libraries(matrix-rig PUBLIC isa-rig)
target_compile_options(matrix-rig PUBLIC -ffp-contract=off)
set_target_properties(matrix-rig PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

hsalite_test_program(matrix-conversions conversions.c LIBRARIES matrix-rig)
hsalite_host_test(conversions COMMAND matrix-conversions)
hsalite_test_program(matrix-mfma mfma.c mfma_model.c LIBRARIES matrix-rig)
hsalite_host_test(mfma COMMAND matrix-mfma)
hsalite_test_program(matrix-wmma wmma.c LIBRARIES matrix-rig)
hsalite_host_test(wmma COMMAND matrix-wmma)
hsalite_test_program(matrix-gfx12 gfx12.c LIBRARIES matrix-rig)
hsalite_host_test(gfx12 COMMAND matrix-gfx12)

hsalite_unsanitized_tests(. "they are about the simulator")
