# The tables of gpu/: that they are complete, and agree with LLVM.
hsalite_test_program(gpu-print-table print_table.c LIBRARIES hsalite-gpu)
hsalite_shell_tests(tables tables.sh $<TARGET_FILE:gpu-print-table>)
hsalite_test_program(gpu-lengths lengths.c LIBRARIES hsalite-gpu)
hsalite_shell_tests(lengths lengths.sh $<TARGET_FILE:gpu-lengths>)
hsalite_unsanitized_tests(. "they are about constants")
