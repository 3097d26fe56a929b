hsalite_gpu_test(usual COMMAND program)
