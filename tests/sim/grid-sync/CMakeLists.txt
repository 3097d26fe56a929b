# Barriers across a grid, in the shader core by itself. sim/driver has the cooperative queues.
hsalite_test_program(isa-grid-sync grid_sync.c LIBRARIES isa-rig)
hsalite_host_test(core COMMAND isa-grid-sync)

hsalite_unsanitized_tests(. "they are about the simulator")
